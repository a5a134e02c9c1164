"""Converting records of earlier format versions."""

from collections.abc import Mapping
from typing import Any

from hatmatrix.gradebook.rows import CellKey
from hatmatrix.reasons import Reason, StoredCode


def migrate_version_1(record: dict[str, Any], grades: Mapping[CellKey, Any]) -> dict[str, Any]:
    """Return `record` in version 2. `grades` are the student's rows of nbgrader's grade table.

    Version 1 stored each reason as a sentence, and any save in formgrader settled it.
    """
    cells = [_migrate_cell(c, grades.get((c["notebook"], c["name"]))) for c in record["cells"]]
    notes = list(map(_wrap_sentence, record["notes"]))
    return record | {"held": _wrap_sentence(record["held"]), "notes": notes, "cells": cells}


def _migrate_cell(cell: dict[str, Any], grade: Any) -> dict[str, Any]:
    review_reason, stale = _wrap_sentence(cell["doubt"]), _wrap_sentence(cell["stale"])
    if grade is None or (grade.needs_manual_grade and grade.manual_score == cell["manual"]):
        return cell | {"doubt": review_reason, "stale": stale}
    basis = (
        {name: cell[name] for name in ("answer", "max_points", "auto")} if review_reason else None
    )
    return cell | {"doubt": review_reason, "stale": None, "settled": review_reason, "basis": basis}


def _wrap_sentence(text: str | None) -> Reason | None:
    return StoredCode.SENTENCE(text=text) if text else None
