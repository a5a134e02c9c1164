"""Numerical linear algebra for least squares."""
