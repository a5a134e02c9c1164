"""Remedial measures: the Box-Cox transformation and robust regression."""
