"""A small book with the real configuration, templates and scripts."""

import shutil

from tests.site.outline import ROOT


def format_cell(source, *options):
    return "\n".join(["```{code-cell} ipython3", *options, source, "```", ""])


def write_book(root, decks=(), **chapters):
    for name in ("book/_static", "book/_templates"):
        shutil.copytree(ROOT / name, root / name, dirs_exist_ok=True)
    shutil.copy(ROOT / "_config.yml", root)
    entries = "".join(f"  - file: book/{name}\n" for name in chapters)
    toc = f"format: jb-book\nroot: book/index\nparts:\n- numbered: 2\n  chapters:\n{entries}"
    (root / "_toc.yml").write_text(toc)
    (root / "book/slides").mkdir(exist_ok=True)
    pages = {"index": "```{homework}\n```", **chapters}
    for name, text in (pages | {f"slides/{name}": decks[name] for name in decks}).items():
        (root / f"book/{name}.md").write_text(f"# {name}\n\n{text}\n", encoding="utf-8")
