"""A page as a notebook to download.

The prose comes from the built page, where every number, reference and box is already resolved, so
JupyterLab gets plain Markdown whatever MyST the author used. The code is the code that was run.
"""

import re
from base64 import b64encode
from collections.abc import Iterator
from pathlib import Path
from textwrap import indent

from bs4 import BeautifulSoup, Tag
from markdownify import MarkdownConverter
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from hatmatrix.site.study import detach_answers
lazy from hatmatrix.site.kernel import TABLE_FORMAT

STILL_NOTE = "This is a still picture. To move it, open this page on the book's site."
KERNELSPEC = {"name": "python3", "display_name": "Python 3", "language": "python"}
CONTROLS = ".headerlink, .movable, .cell summary"


class Markdown(MarkdownConverter):
    def __init__(self) -> None:
        super().__init__(heading_style="ATX", bullets="-", escape_misc=False)

    def escape(self, text: str, parent_tags: set[str]) -> str:
        return re.sub(r"([*_$<])", r"\\\1", text)

    def convert_a(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        # A link to another page of the site would lead nowhere from the student's disk.
        url = str(el.get("href", ""))
        return f"[{text}]({url})" if url.startswith("http") else text

    def convert_span(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        if "math" not in get_classes(el):
            return text
        tex = " ".join(el.get_text()[2:-2].split())
        # In a table, a bar would end the cell.
        return "${}$".format(tex.replace("|", r"\vert ") if "table" in parent_tags else tex)

    def convert_div(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        classes = get_classes(el)
        if "math" in classes:
            return f"\n\n$$\n{extract_display_tex(el)}\n$$\n\n"
        if "solution" in classes:
            body = text.strip().partition("\n\n")[2]
            return f"\n\n<details><summary>Solution</summary>\n\n{body}\n\n</details>\n\n"
        if "answers" in classes:
            return f"\n\n<details><summary>Answer</summary>\n\n{text.strip()}\n\n</details>\n\n"
        if "admonition" in classes and not {"exercise", "problem", "quiz"} & set(classes):
            return "\n\n" + indent(text.strip(), "> ", lambda _: True) + "\n\n"
        return f"\n\n{text.strip()}\n\n"

    def convert_p(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        bold = "admonition-title" in get_classes(el)
        text = " ".join(text.split())
        text = f"**{text}**" if bold else text
        return f" {text} " if "_inline" in parent_tags else f"\n\n{text}\n\n"

    def convert_dt(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        return f"\n\n**{text.strip()}**\n\n"

    def convert_dd(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        return f"\n\n{text.strip()}\n\n"

    def convert_pre(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        language = "python" if el.find_parent(class_=re.compile("highlight-i?python")) else ""
        return f"\n\n```{language}\n{el.get_text().rstrip()}\n```\n\n"


def get_classes(element: Tag) -> list[str]:
    return list(element.get_attribute_list("class"))


def extract_display_tex(element: Tag) -> str:
    tex = "".join(element.find_all(string=True, recursive=False)).strip()[2:-2].strip()
    number = element.select_one(".eqno")
    return tex if number is None else rf"{tex} \tag{{{number.get_text().strip('()')}}}"


def iterate_blocks(section: Tag) -> Iterator[Tag]:
    for child in section.find_all(recursive=False):
        yield from iterate_blocks(child) if child.name == "section" else [child]


def build_download(
    body: BeautifulSoup, executed: NotebookNode, page_directory: Path
) -> NotebookNode:
    """Return the notebook for the page whose HTML is `body`, which is modified."""
    article = body.select("section")[0]
    for stage in article.select(".movable"):
        note = body.new_tag("p")
        note.append(body.new_tag("em", string=STILL_NOTE))
        stage.insert_after(note)
    for quiz in article.select(".quiz"):
        answers = detach_answers(quiz)
        answers["class"] = "answers"
        quiz.append(answers)
    for control in article.select(CONTROLS):
        control.decompose()
    visible_cells = [
        cell
        for cell in executed.cells
        if cell.cell_type == "code" and "remove-cell" not in cell.metadata.get("tags", [])
    ]
    code = dict(zip(map(id, article.select("div.cell")), visible_cells, strict=True))

    cells: list[NotebookNode] = []
    for block in iterate_blocks(article):
        if id(block) in code:
            cells.append(copy_code_cell(code[id(block)]))
            if caption := block.select_one("figcaption"):
                add_prose(cells, caption, page_directory)
            continue
        is_task = bool({"exercise", "problem"} & set(get_classes(block)))
        if is_task or re.fullmatch(r"h\d", block.name):
            cells.append(new_markdown_cell())
        add_prose(cells, block, page_directory)
        if is_task:
            cells.append(new_code_cell("# Your answer"))
    cells = [cell for cell in cells if cell.source]
    cells.insert(1, new_code_cell(f"# Format tables as the book does.\n{TABLE_FORMAT}"))
    for number, cell in enumerate(cells):
        cell.id = f"cell-{number}"
    return new_notebook(cells=cells, metadata={"kernelspec": KERNELSPEC})


def copy_code_cell(executed: NotebookNode) -> NotebookNode:
    cell = new_code_cell(executed.source, outputs=executed.outputs)
    for output in cell.outputs:
        if "execution_count" in output:
            output.execution_count = None
    if {"hide-input", "remove-input", "hide-cell"} & set(executed.metadata.get("tags", [])):
        cell.metadata.jupyter = {"source_hidden": True}
    return cell


def add_prose(cells: list[NotebookNode], block: Tag, page_directory: Path) -> None:
    """Add to the last Markdown cell, or start one. Images become its attachments."""
    if not cells or cells[-1].cell_type != "markdown":
        cells.append(new_markdown_cell())
    cell = cells[-1]
    soup = BeautifulSoup(str(block), "html.parser")
    for image in soup.select("img[src$='.png']"):
        path = page_directory / str(image["src"])
        attachment = {"image/png": b64encode(path.read_bytes()).decode()}
        cell.setdefault("attachments", {})[path.name] = attachment
        image["src"] = f"attachment:{path.name}"
        image["alt"] = re.sub(r"[][]", "", str(image["alt"]))
    cell.source = f"{cell.source}\n\n{Markdown().convert_soup(soup).strip()}".strip()
