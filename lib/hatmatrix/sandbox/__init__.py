"""Executing notebook cells in a kernel that has resource limits and, on Linux, is confined."""
