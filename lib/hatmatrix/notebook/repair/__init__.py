"""Rebuilding a student's notebook from the released copy. A pure function of notebooks."""
