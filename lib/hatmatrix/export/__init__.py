"""Writing totals into an LMS's gradebook file."""
