"""Sphinx hooks that execute the changed pages, and substitute the notebooks for their sources."""

from pathlib import Path

import nbformat
from nbformat import NotebookNode
from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.environment import BuildEnvironment
from sphinx.errors import SphinxError

from hatmatrix.errors import CourseError
from hatmatrix.packaged import compute_software_digest
from hatmatrix.site import decks, pages, phone_figures
from hatmatrix.site.execution import PageJob, execute_pages
from hatmatrix.site.files import digest_files, index_files
from hatmatrix.site.outline import DECK_DIRECTORY, Outline, read_outline
from hatmatrix.storage import compute_digest, write_atomically

PRESENTATION_SUFFIXES = (".md", ".css", ".js", ".html")


class PageError(SphinxError):
    """Sphinx prints a `SphinxError` with no traceback."""

    category = "Pages that failed to run"


def get_notebook_path(app: Sphinx, page: str) -> Path:
    """Return where the executed notebook of `page` is kept."""
    return Path(app.doctreedir, "notebooks", f"{page}.ipynb")


def prepare_notebooks(app: Sphinx, _env: BuildEnvironment, changed_pages: list[str]) -> None:
    try:
        notebooks = build_notebooks(Path(app.srcdir), Path(app.config.page_cache), changed_pages)
    except CourseError as error:
        raise PageError(str(error)) from None
    for page, notebook in notebooks.items():
        phone_figures.extract_images(notebook.cells, Path(app.outdir))
        write_atomically(get_notebook_path(app, page), nbformat.writes(notebook).encode())


def build_notebooks(root: Path, cache: Path, names: list[str]) -> dict[str, NotebookNode]:
    """Return the executed notebook of each page in `names`. A deck's comes from its chapter's."""
    outline = read_outline(root)
    files = index_files(root / "book", root)
    data = {name: path for name, path in files.items() if path.suffix not in PRESENTATION_SUFFIXES}
    environment = compute_digest(compute_software_digest(), digest_files(data))
    notebooks, jobs = {}, {}
    for name in {outline.get_deck_chapter(name) or name for name in names}:
        path = root / f"{name}.md"
        if name.startswith(f"{DECK_DIRECTORY}/") and name not in outline.pages:
            raise CourseError(f"{path}: A deck must have the file name of a chapter in _toc.yml.")
        notebooks[name] = pages.read_page(path)
        expressions = _list_deck_expressions(root, outline, name)
        statements = pages.list_statements(path, notebooks[name], expressions)
        jobs[name] = PageJob(path, statements, cache / f"{name}.json", environment)
    errors = execute_pages(list(jobs.values()))
    for name, job in jobs.items():
        if (results := job.load_results()) is None:
            continue
        try:
            pages.fill_page(job.path, notebooks[name], results)
            if (deck := outline.decks.get(name)) in names:
                notebooks[deck] = decks.build_deck(root / f"{deck}.md", notebooks[name], results)
        except CourseError as error:
            errors.append(str(error))
    if errors:
        raise CourseError("\n\n".join(sorted(errors)))
    return notebooks


def _list_deck_expressions(root: Path, outline: Outline, chapter: str) -> list[pages.Statement]:
    if chapter not in outline.decks:
        return []
    path = root / f"{outline.decks[chapter]}.md"
    statements = pages.list_statements(path, pages.read_page(path))
    if cell := next((s for s in statements if not s.is_expression), None):
        raise CourseError(
            f"{cell.location}: A deck executes no code. Give a cell of the chapter a `label`, "
            "and embed it with ![](label)."
        )
    return statements


def substitute_notebook(app: Sphinx, page: str, source: list[str]) -> None:
    source[0] = get_notebook_path(app, page).read_text(encoding="utf-8")


def read_pages_as_notebooks(_app: Sphinx, config: Config) -> None:
    config.nb_custom_formats = {".md": ["nbformat.reads", {"as_version": 4}]}


def setup(app: Sphinx) -> None:
    app.add_config_value("page_cache", "", "")
    app.connect("config-inited", read_pages_as_notebooks, priority=900)
    app.connect("env-before-read-docs", prepare_notebooks)
    app.connect("source-read", substitute_notebook)
