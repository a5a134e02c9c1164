"""Penalised least squares: ridge regression and the lasso."""
