"""Why an export did not fill a cell, what it changed, and what it advises."""

from hatmatrix.reasons import ReasonCode


class ExportCode(ReasonCode):
    NO_TOTAL = "export_no_total"
    NO_POINTS = "export_no_points"
    DUPLICATE_ROWS = "export_duplicate_rows"
    CONFLICTING_TOTALS = "export_conflicting_totals"
    RESUBMITTED = "export_resubmitted"

    ENTRY_KEPT = "export_entry_kept"
    ENTRY_CHANGED = "export_entry_changed"

    PROBABLE_GROUPS = "export_probable_groups"
    MATCHES_PROPOSED = "export_matches_proposed"
    TIMES_FROM_WORKSHEET = "export_times_from_worksheet"
