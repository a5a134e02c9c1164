"""MyST sources: the cells that they generate, and the errors that they report."""

import pytest

from hatmatrix.notebook import cells as nb
from hatmatrix.notebook.text_source.expansion import parse_text_source
from hatmatrix.notebook.text_source.generated_code import mark_function_body


def fence(text, directive="code-cell"):
    return f"```{{{directive}}}\n{text}\n```\n"


QUESTION = "### Sum {total: 2}\nAdd.\n" + fence("total = 3")


def parse_cells(text):
    notebook, errors = parse_text_source(text, "hw")
    assert errors == []
    return {cell["id"]: cell for cell in notebook["cells"]}


def test_ids_numbers_checks_and_setup_are_generated():
    written = "### $x_{1}$ {why: 0.5}\n" + fence("slope = 1") + fence("Because.", "answer")
    cells = parse_cells(f"# Title\n## Part\n{QUESTION}{written}")
    assert list(cells) == [
        *("intro", "setup", "part-1", "total_prompt", "total_answer", "total"),
        *("why_prompt", "why-code", "why", "hand-in", "summary"),
    ]
    assert cells["setup"]["source"] == 'import hatmatrix as hm\n\nhm.check.start("hw")'
    assert cells["why_prompt"]["source"] == "### 2. $x_{1}$ (0.5 points)"
    assert (nb.is_test(cells["total"]), nb.get_points(cells["total"])) == (True, 2)
    assert all(nb.is_answer(cells[name]) for name in ("total_answer", "why-code", "why"))


def test_comments_are_removed_and_example_code_is_kept():
    example = "```python\n# {not: 1}\n<!-- kept -->\n```"
    cells = parse_cells(QUESTION.replace("Add.", f"Add.<!-- 3 -->\n\n% three\n\n{example}"))
    prompt = cells["total_prompt"]["source"]
    assert example in prompt and "3" not in prompt and "three" not in prompt


def test_a_closing_section_replaces_the_instructions():
    assert "hand-in" not in parse_cells(QUESTION + "## Before you leave\nTidy up.")


@pytest.mark.parametrize(
    "text, line, fragment",
    [
        ("# Title\nNo questions.", 1, "no question"),
        (QUESTION.replace(": 2", ""), 1, "{total: 2}"),
        (QUESTION.replace(": 2", ": -2"), 1, "{total: 2}"),
        (QUESTION + QUESTION, 6, "`total` is taken"),
        (QUESTION.replace("total:", "class:"), 1, "`class` is taken"),
        (QUESTION + fence("check = total"), 6, "second solution"),
        (QUESTION + "### Why {why: 1}\nSay.", 6, "`why` has no solution"),
        (QUESTION + "## End\n" + fence("Secret", "answer"), 7, "in no question"),
        (QUESTION + "\n\n" + fence("Secret", "anwser"), 8, "{anwser} would reach students"),
        (QUESTION + "- item\n\n  ```{code-cell}\n  secret\n  ```", 8, "would reach students"),
        ("```{code-cell}\nx = 1\n" + QUESTION + QUESTION, 1, "not closed"),
        (QUESTION + fence(":tags: [given"), 6, "not valid MyST"),
        (QUESTION.replace("total = 3", ":points: 3\ntotal = 3"), 3, "no option :points:"),
    ],
)
def test_an_error_names_its_line(text, line, fragment):
    (error,) = parse_text_source(text, "hw")[1]
    assert (error.line, fragment in error.message) == (line, True)


@pytest.mark.parametrize(
    "source, visible",
    [
        ("def f(x): return SECRET * x", "def f(x):"),
        ('def f(x):\n  """Doc."""\n  # SECRET\n  return 2 * x', 'def f(x):\n  """Doc."""'),
        ("def f(\n    x,\n):\n    # SECRET\n\n    return 2 * x\nf(SECRET)", "def f(\n    x,\n):"),
        ("def g(x):\n    return SECRET * x\ndef f(x):\n    return g(x)", "def f(x):"),
    ],
)
def test_only_a_functions_signature_and_docstring_stay_visible(source, visible):
    marked = mark_function_body(source, "f")
    assert marked.partition("### BEGIN SOLUTION")[0].rstrip() == visible
    assert marked.endswith("### END SOLUTION")
    exec(marked, namespace := {"SECRET": 2})
    assert namespace["f"](4) == 8
