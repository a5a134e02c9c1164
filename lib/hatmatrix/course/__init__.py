"""The instructor's side, on nbgrader: one module for each step from release to export."""

from hatmatrix.course.settings import install

__all__ = ["install"]
