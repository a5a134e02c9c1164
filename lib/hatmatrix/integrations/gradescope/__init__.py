"""An autograder for Gradescope, which scores through the same stages as `hatmatrix grade`."""
