"""Tests, intervals, predictions and simulations for a least squares fit."""
