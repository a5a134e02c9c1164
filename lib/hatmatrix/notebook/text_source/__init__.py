"""Turning an assignment's MyST source into an nbgrader source notebook.

`blocks` splits the text, and `expansion` generates the ids, checks, numbers and set-up.
"""
