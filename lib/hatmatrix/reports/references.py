"""How pages name a question, and the reading that a key gives for it."""

from collections.abc import Mapping
from functools import cached_property

from markupsafe import Markup

from hatmatrix.course.book_sections import Section, read_book_sections
from hatmatrix.course.layout import CONFIG_FILE, Course
from hatmatrix.errors import CourseError
from hatmatrix.notebook.cells import Notebook
from hatmatrix.notebook.questions import map_comment_cells
from hatmatrix.notebook.titles import get_question_titles
from hatmatrix.reports.templating import format_inline_code

WEB_SCHEMES = ("https://", "http://")


class References:
    def __init__(self, course: Course, released: Mapping[str, Notebook]) -> None:
        self._root, self.site_url = course.root, get_site_url(course)
        self.titles = {name: get_question_titles(each["cells"]) for name, each in released.items()}
        self.comment_cells = {n: map_comment_cells(each["cells"]) for n, each in released.items()}

    @cached_property
    def _sections(self) -> dict[str, Section]:
        return read_book_sections(self._root)

    def get_title(self, notebook: str, grade_id: str) -> str:
        """Return the title of the question to which a graded cell or an answer cell belongs."""
        answers = self.comment_cells.get(notebook, {}).items()
        graded_id = next((name for name, answer_id in answers if answer_id == grade_id), grade_id)
        titles = self.titles.get(notebook, {})
        return titles.get(grade_id) or titles.get(graded_id, grade_id)

    def format_section(self, section: str) -> Markup:
        """Return `section`, which is a number in the book, a title or a URL, as HTML."""
        if section.startswith(WEB_SCHEMES):
            return Markup('<a href="{0}">{0}</a>').format(section)
        if section not in self._sections:
            return format_inline_code(section)
        title, address = self._sections[section]
        label = format_inline_code(f"section {section}, “{title.replace('$', '')}”")
        if not self.site_url:
            return label
        return Markup('<a href="{}/{}">{}</a>').format(self.site_url.rstrip("/"), address, label)


def get_site_url(course: Course) -> str:
    settings = course.config.Site
    url = settings.get("url", "")
    if (
        set(settings) - {"url"}
        or not isinstance(url, str)
        or (url and not url.startswith(WEB_SCHEMES))
    ):
        raise CourseError(
            f'In {CONFIG_FILE}, give the site\'s address as c.Site.url = "https://example.edu/stat".'
        )
    return url
