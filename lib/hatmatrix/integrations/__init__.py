"""Adapters for nbgrader and Gradescope."""
