"""The reasons that arise from selecting a student's notebooks among their files."""

from hatmatrix.reasons import ReasonCode


class SelectionCode(ReasonCode):
    NOTEBOOK_RENAMED = "notebook_renamed"
    NOTEBOOK_MISSING = "notebook_missing"
    NO_NOTEBOOK = "no_notebook"
    CONFLICTING_VERSIONS = "conflicting_versions"
    FILE_UNREADABLE = "file_unreadable"
    OTHER_ASSIGNMENT = "other_assignment"
    NOTEBOOK_UNRECOGNIZED = "notebook_unrecognized"
    FILE_IGNORED = "file_ignored"
    TWO_PROBLEMS = "two_problems"
