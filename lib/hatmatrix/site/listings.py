"""Directives for the parts of pages that follow from the course: homework, data and the wheel."""

import re
from pathlib import Path

import nbformat
from docutils import nodes
from sphinx.application import Sphinx
from sphinx.util.docutils import SphinxDirective

from hatmatrix.site import downloads
lazy import hatmatrix as hm


class Listing(SphinxDirective):
    def create_section(self, label: str, title: str, *paragraphs: str) -> nodes.Node:
        heading = nodes.title("", "", *self.parse_inline(title)[0])
        body = self.parse_text_to_nodes("\n\n".join(paragraphs))
        section = nodes.section("", heading, *body, names=[label.lower()])
        self.state.document.note_explicit_target(section, section)
        return section

    def format_download_link(self, name: str) -> str:
        url = "../" * self.env.docname.count("/") + f"{downloads.DIRECTORY}/{name}"
        return f'<p><a class="download-button" href="{url}" download>Download {name}</a></p>'


class Wheel(Listing):
    def run(self) -> list[nodes.Node]:
        command = f"python -m pip install {downloads.WHEEL} jupyterlab statsmodels scikit-learn"
        button = self.format_download_link(downloads.WHEEL)
        return self.parse_text_to_nodes(f"{button}\n\n```text\n{command}\n```")


class Homework(Listing):
    def run(self) -> list[nodes.Node]:
        return list(map(self.create_entry, downloads.list_homework(Path(self.env.srcdir))))

    def create_entry(self, directory: Path) -> nodes.Node:
        cells = []
        for path in sorted(directory.glob("*.ipynb")):
            try:
                cells += nbformat.read(path, as_version=4).cells
            except ValueError:
                raise self.error(f"{path} is not a notebook. Run `hatmatrix release`.") from None
        prose = "\n\n".join(cell.source for cell in cells if cell.cell_type == "markdown")
        introduction = re.search(r"^# (.+)\n*((?:[^#\n].*\n?)*)", prose, re.MULTILINE)
        title, summary = introduction.groups() if introduction else (directory.name, "")
        points = sum(cell.metadata.get("nbgrader", {}).get("points", 0) for cell in cells)
        points_line = f"**Points:** {points:g}."
        return self.create_section(
            directory.name,
            title,
            summary,
            points_line,
            self.format_download_link(f"{directory.name}.zip"),
        )


class Datasets(Listing):
    def run(self) -> list[nodes.Node]:
        return list(map(self.create_entry, hm.DATASETS))

    def create_entry(self, name: str) -> nodes.Node:
        description, data = hm.describe(name), hm.load(name)
        missing = data.isna().sum()
        rows = [
            f"| `{c}` | {meaning} | {missing[c]} |" for c, meaning in description.columns.items()
        ]
        return self.create_section(
            f"data-{name}",
            name,
            f'{description.description} `hm.load("{name}")` gives {len(data)} rows.',
            "\n".join(["| Column | Meaning | Missing |", "|---|---|--:|", *rows]),
            f"**Credit:** {description.credit}",
            f"**Licence:** {description.licence}",
        )


def setup(app: Sphinx) -> None:
    app.add_directive("wheel", Wheel)
    app.add_directive("homework", Homework)
    app.add_directive("datasets", Datasets)
