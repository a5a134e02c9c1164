"""Start an assignment: a text source and a key, which release as they are."""

import re
from argparse import ArgumentParser, Namespace

from hatmatrix.commands.arguments import add_assignment_argument
from hatmatrix.commands.output import format_relative_path
from hatmatrix.errors import CourseError
lazy from hatmatrix.course.layout import Course
lazy from hatmatrix.course.settings import KEY_FILE

VALID_ID = re.compile(r"[A-Za-z0-9]([A-Za-z0-9_.-]{0,60}[A-Za-z0-9])?")
SOURCE = '''# Assignment ASSIGNMENT_ID

<!-- Students get everything here but the comments, and the blocks inside a question.
A heading that ends in {name: points} starts a question; key.py declares each by that name. -->

Run the cell below first. Replace each `...` with your answer, then run the check below it.

```{code-cell}
scores = [72, 85, 91, 64, 88]
```

### The mean {mean: 1}

Set `mean` to the mean of `scores`.

```{code-cell}
mean = sum(scores) / len(scores)
```

### Above a threshold {keep_above: 2}

Complete `keep_above`.

```{code-cell}
def keep_above(values, threshold):
    """Return a list of the values that exceed the threshold, in their order."""
    return [value for value in values if value > threshold]
```

### An outlier {outlier: 2}

In a sentence or two, say how one very low score affects the mean and the median.

```{answer}
It pulls the mean down, and hardly moves the median.
```
'''
KEY = """from hatmatrix.checking.key import Key
from hatmatrix.checking.mistakes import own

key = Key()

# With open=True the self-check says right or wrong; otherwise it checks only the answer's form.
key.number("mean", 80.0, open=True, mistakes=[own(85, "median", "Is that the median?")])
key.function(
    "keep_above",
    lambda values, threshold: list(filter(lambda value: value > threshold, values)),
    inputs=[([3, 9, 5], 4), ([2, 7], 1), ([4, 4, 6], 4), ([], 0)],
    partial_credit=True,
)
key.written("outlier", rubric=[(1, "The mean falls"), (1, "The median barely changes")])
"""


def add_arguments(parser: ArgumentParser) -> None:
    add_assignment_argument(parser)


def run_command(args: Namespace) -> None:
    assignment_id = args.assignment_id
    if not VALID_ID.fullmatch(assignment_id):
        raise CourseError(
            f"{assignment_id!r} cannot be an ID. Use letters, digits, - and _, as in hw1-loops."
        )
    directory = Course.load(args.course).get_source_directory(assignment_id)
    source_path, key_path = directory / f"{assignment_id}.md", directory / KEY_FILE
    for path in (source_path, key_path, *directory.glob("*.ipynb")):
        if path.exists():
            raise CourseError(f"{path} exists already. Edit it, or choose another ID.")
    directory.mkdir(parents=True, exist_ok=True)
    source_path.write_text(SOURCE.replace("ASSIGNMENT_ID", assignment_id), encoding="utf-8")
    key_path.write_text(KEY, encoding="utf-8")
    print(f"Created {format_relative_path(source_path)} and {format_relative_path(key_path)}.")
    print(f"Next: edit them, then hatmatrix release {assignment_id}")
