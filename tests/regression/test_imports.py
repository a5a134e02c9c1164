"""The package's names are all there, and cost nothing until they are used."""

import subprocess
import sys

import pytest

import hatmatrix as hm


@pytest.mark.parametrize(
    ("code", "forbidden_modules"),
    [
        ("pass", {"numpy", "pandas"}),
        ("hm.load('sparrows')", {"scipy", "formulaic"}),
        (
            "hm.lm('mpg ~ hp', hm.load('mtcars')).summary()",
            {"matplotlib", "nbgrader", "scipy.stats"},
        ),
    ],
)
def test_nothing_is_imported_before_it_is_needed(code, forbidden_modules):
    script = f"import sys, hatmatrix as hm; {code}; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not forbidden_modules & set(loaded)


def test_every_listed_name_resolves():
    assert {"lm", "plots", "simulate", "check"} <= set(dir(hm))
    assert all(getattr(hm, name) for name in dir(hm))
    assert not hasattr(hm, "glm")
