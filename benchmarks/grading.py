"""`hatmatrix grade` beside stock nbgrader's `autograde` and `generate_feedback`."""

import tempfile
from pathlib import Path

from benchmarks import classes
from benchmarks.timing import measure_command, print_comparison, print_row

CLASS = 60


def time_stock_nbgrader(directory, id):
    root = classes.create_course(directory / f"stock-{id}", stock=True)
    measure_command(root, "nbgrader", "generate_assignment", id)
    classes.submit_class(root, id, CLASS)
    return sum(
        measure_command(root, "nbgrader", s, id).seconds for s in ("autograde", "generate_feedback")
    )


def time_hatmatrix(directory, id, size):
    """The course, and what it cost to grade it and then to grade it again."""
    root = classes.create_course(directory / f"{id}-{size}")
    measure_command(root, "hatmatrix", "release", id)
    classes.submit_class(root, id, size)
    return root, *(measure_command(root, "hatmatrix", "grade", id) for _ in range(2))


def main():
    with tempfile.TemporaryDirectory() as name:
        directory = Path(name)
        print("| Task | hatmatrix | Stock nbgrader | Ratio |\n|---|--:|--:|--:|")
        _, first, again = time_hatmatrix(directory, "ordinary", CLASS)
        print_comparison(
            f"The ordinary assignment, {CLASS} students",
            first.seconds,
            time_stock_nbgrader(directory, "ordinary"),
        )

        id = "hw4-sparrows"
        root, keyed, _ = time_hatmatrix(directory, id, CLASS)
        print_comparison(
            f"`{id}`, {CLASS} students", keyed.seconds, time_stock_nbgrader(directory, id)
        )
        with (root / "solutions" / id / "key.py").open("a") as key:
            key.write("# Corrected.\n")
        print_comparison(
            "The same after a change to the key",
            measure_command(root, "hatmatrix", "grade", id).seconds,
        )

        large = time_hatmatrix(directory, "ordinary", 10 * CLASS)[1:]
        print("\n| Students | First run | For each | Grader's memory | Regrade, nothing changed |")
        print("|--:|--:|--:|--:|--:|")
        for size, (one, two) in {CLASS: (first, again), 10 * CLASS: large}.items():
            times = f"{one.seconds:.3g} s", f"{one.seconds / size:.2f} s"
            regrade = f"{two.seconds:.2g} s ({two.seconds / one.seconds:.1%})"
            print_row(str(size), *times, f"{one.megabytes:.0f} MB", regrade)


if __name__ == "__main__":
    main()
