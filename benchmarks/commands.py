"""Every other command, beside stock nbgrader's where it has one."""

import shutil
import tempfile
from pathlib import Path

from benchmarks import classes
from benchmarks.timing import measure_command, print_comparison, print_row
from tests import course_builder

ID = "hw3-mtcars"
SIZES = (30, 300)


def time_command(root, line):
    return measure_command(root, *line.split()).seconds


def time_single_commands(directory):
    root, stock = (
        classes.create_course(directory / "ours"),
        classes.create_course(directory / "stock", stock=True),
    )
    print_comparison(
        "`--help`", time_command(root, "hatmatrix --help"), time_command(stock, "nbgrader --help")
    )
    generating = time_command(stock, f"nbgrader generate_assignment {ID}")
    validating = time_command(stock, f"nbgrader validate solutions/{ID}/{ID}.ipynb")
    releasing = time_command(root, f"hatmatrix release {ID}")
    print_comparison(
        "`release` (peer: `generate_assignment` + `validate`)", releasing, generating + validating
    )
    unchanged = time_command(root, f"hatmatrix release {ID}")
    print_comparison("`release`, nothing changed", unchanged, generating + validating)
    course_builder.write_file(root / "mine.ipynb", course_builder.build_solved(root, ID))
    print_comparison(
        "`check` (peer: `validate`)", time_command(root, "hatmatrix check mine.ipynb"), validating
    )
    print_comparison("`gradescope`", time_command(root, f"hatmatrix gradescope {ID}"))


def time_book(directory):
    root = course_builder.copy_project(directory / "book")
    shutil.copytree(course_builder.ROOT / "book", root / "book")
    for name in ("_config.yml", "_toc.yml"):
        shutil.copy(course_builder.ROOT / name, root)
    print_comparison("`book`", time_command(root, "hatmatrix book"))
    with (root / "book/start.md").open("a") as page:
        page.write("\nOne more line.\n")
    print_comparison("`book`, one page changed", time_command(root, "hatmatrix book"))
    print_comparison("`book --pdf`, nothing changed", time_command(root, "hatmatrix book --pdf"))
    print_comparison("`demo`, with the book built", time_command(root, "hatmatrix demo"))


def time_class_commands(directory, size):
    root = course_builder.copy_project(directory / f"class-{size}")
    classes.write_canvas_files(root, ID, size)
    times = {"`grade`, from Canvas's zip": time_command(root, f"hatmatrix grade {ID} {ID}.zip")}
    classes.write_canvas_files(root, ID, size + 3)
    times["`grade`, with three late arrivals"] = time_command(
        root, f"hatmatrix grade {ID} {ID}.zip"
    )
    times["`export`"] = time_command(root, f"hatmatrix export {ID} {ID}.csv -o filled.csv")
    times["Stock `nbgrader export`, on the same marks"] = time_command(root, "nbgrader export")
    times["`feedback`, every page again"] = time_command(
        root, f"hatmatrix feedback {ID} --publish-answers"
    )
    return times


def main():
    with tempfile.TemporaryDirectory() as name:
        print("| Command | hatmatrix | Stock nbgrader | Ratio |\n|---|--:|--:|--:|")
        time_single_commands(Path(name))
        time_book(Path(name))
        print(f"\n| On `{ID}` | {SIZES[0]} students | {SIZES[1]} students |\n|---|--:|--:|")
        small, large = (time_class_commands(Path(name), size) for size in SIZES)
        for task in small:
            print_row(task, f"{small[task]:.3g} s", f"{large[task]:.3g} s")


if __name__ == "__main__":
    main()
