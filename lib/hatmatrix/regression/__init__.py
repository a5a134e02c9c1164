"""Regression models: formulas, solvers, inference, diagnostics, selection and reports."""
