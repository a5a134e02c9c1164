"""Diagnostics of a least squares fit: its assumptions and its influential rows."""
