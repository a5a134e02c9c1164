from tests.course_builder import create_prompt, create_test_cell, create_written_cell

from hatmatrix.notebook.titles import get_question_titles


def test_titles_come_from_the_nearest_heading():
    cells = [
        create_prompt("# Homework"),
        create_test_cell("first", "", 1),
        create_prompt("## Part A\n\n### 2. The slope (2 points)\n\n```\n## a comment\n```"),
        create_test_cell("slope", "", 2),
        create_prompt("## Discussion"),
        create_written_cell("why", "## My answer", 1),
        create_written_cell("how", "", 1),
    ]
    assert get_question_titles(cells) == {
        "first": "first",
        "slope": "2. The slope",
        "why": "Discussion (why)",
        "how": "Discussion (how)",
    }
