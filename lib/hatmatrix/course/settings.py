"""What `install(c)` puts into a course's nbgrader configuration."""

lazy from traitlets.config import Config

from hatmatrix.packaged import PACKAGE

KEY_FILE = "key.py"

# nbgrader's own list, then what must not be copied from one step's directory to the next.
IGNORED = [".ipynb_checkpoints", "*.pyc", "__pycache__", "feedback"]
IGNORED += [".*", "*~", "*.bak", "*.orig", f"*{KEY_FILE}?*", KEY_FILE, "key[ _.-]*.py", "#*#"]


def install(c: Config) -> None:
    """Make nbgrader's commands, and formgrader's buttons, use hatmatrix's directories and steps."""
    c.CourseDirectory.source_directory = "solutions"
    c.CourseDirectory.release_directory = "assignments"
    c.CourseDirectory.ignore = list(IGNORED)

    c.GenerateAssignment.exporter_class = (
        "hatmatrix.integrations.nbgrader.exporters.ReleaseExporter"
    )
    c.GenerateAssignment.preprocessors = []
    c.Autograde.exporter_class = "hatmatrix.integrations.nbgrader.exporters.AutogradeExporter"
    c.Autograde.sanitize_preprocessors = []
    c.Autograde.autograde_preprocessors = []
    c.Execute.kernel_name = "python3"  # not whatever the student's machine calls it

    c.GenerateFeedback.exporter_class = "hatmatrix.integrations.nbgrader.exporters.FeedbackExporter"
    c.GenerateFeedback.preprocessors = []
    # Formgrader's page for one submission.
    c.HTMLExporter.preprocessors = [
        "hatmatrix.integrations.nbgrader.formgrader.FormgraderPreprocessor"
    ]
    c.HTMLExporter.extra_template_paths = [str(PACKAGE / "reports" / "templates")]
    c.HTMLExporter.template_file = "formgrader.html.j2"
