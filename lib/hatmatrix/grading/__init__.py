"""Grading submissions: fingerprint, repair, execute, score and review reasons."""
