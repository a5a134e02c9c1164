"""The exporters through which nbgrader's commands run hatmatrix's steps."""
