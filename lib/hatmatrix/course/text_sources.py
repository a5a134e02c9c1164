"""Finding and reading the MyST source of an assignment, `<id>/<id>.md`."""

from pathlib import Path

from hatmatrix.errors import CourseError
lazy from hatmatrix.notebook.text_source.blocks import QUESTION_HEADING


def find_text_source(directory: Path) -> Path | None:
    """Return the text source in the assignment's `directory`, or None if it has only notebooks."""
    path = directory / f"{directory.name}.md"
    if not path.is_file():
        return None
    if any(directory.glob("[!.]*.ipynb")):  # it may then be instructions, and not a source
        headings = QUESTION_HEADING.findall(path.read_text(encoding="utf-8", errors="replace"))
        return path if any(":" in marker for _, _, marker in headings) else None
    return path


def read_text_source(path: Path) -> str:
    if (notebook_path := path.with_suffix(".ipynb")).exists():
        raise CourseError(
            f"{path} and {notebook_path.name} are both sources. Move one of them out."
        )
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise CourseError(f"{path} is not UTF-8 text. Save it with that encoding.") from error
