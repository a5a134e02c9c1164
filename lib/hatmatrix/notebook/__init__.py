"""Parsing, cell metadata and repair of notebooks, as pure functions."""
