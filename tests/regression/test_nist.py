"""NIST's certified values, with default settings."""

import json

import numpy as np
import pandas as pd
import pytest
from tests.regression.agreement import REFERENCE

import hatmatrix as hm

CERTIFIED = json.loads((REFERENCE / "nist" / "certified.json").read_text())
DIGITS = dict.fromkeys(CERTIFIED, 13) | {"Filip": 7}

pytestmark = pytest.mark.filterwarnings("ignore:Very nearly a linear combination")


def read_nist_data(name):
    """Through Python's float, which rounds correctly."""
    return pd.read_csv(REFERENCE / "nist" / f"{name}.csv", dtype=object).map(float)


def count_correct_digits(actual, certified):
    """The least log relative error, or log absolute error where the certified value is zero."""
    certified = np.array(certified, dtype=float)
    error = np.abs(np.asarray(actual) - certified) / np.where(certified, np.abs(certified), 1)
    return -np.log10(np.maximum(error.max(), 1e-15))


@pytest.mark.parametrize("name", CERTIFIED)
@pytest.mark.parametrize("order", range(4))
def test_certified_digits_in_any_row_order(name, order):
    nist, data = CERTIFIED[name], read_nist_data(name)
    fit = hm.lm(nist["formula"], data.sample(frac=1, random_state=order) if order else data)
    assert list(fit.coef.index) == nist["terms"]
    assert count_correct_digits(fit.coef, nist["estimate"]) >= DIGITS[name]
    assert count_correct_digits(fit.std_error, nist["std_error"]) >= DIGITS[name]
    assert count_correct_digits(fit.sigma, nist["residual_sd"]) >= DIGITS[name]
    assert count_correct_digits(fit.r_squared, nist["r_squared"]) >= min(DIGITS[name], 12)


@pytest.mark.parametrize("name", ["Filip", "Longley", "Pontius", "Wampler1"])
def test_many_copies_of_the_rows_give_the_same_estimates(name):
    """Enough rows for several blocks in the factorisation and in the refinement."""
    fit = hm.lm(CERTIFIED[name]["formula"], pd.concat([read_nist_data(name)] * 1000))
    assert count_correct_digits(fit.coef, CERTIFIED[name]["estimate"]) >= min(DIGITS[name], 11)


@pytest.mark.parametrize("name", ["Longley", "Wampler5"])
def test_whole_weights_match_repeated_rows(name):
    data = read_nist_data(name)
    weights = 1 + np.arange(len(data)) % 3
    weighted = hm.lm(CERTIFIED[name]["formula"], data, weights=weights)
    repeated = hm.lm(CERTIFIED[name]["formula"], data.loc[data.index.repeat(weights)])
    assert count_correct_digits(weighted.coef, repeated.coef) >= 11


def test_filip_warns_that_r_would_drop_its_last_term():
    with pytest.warns(hm.ModelWarning, match=r"I\(x\^10\).*R would drop"):
        hm.lm(CERTIFIED["Filip"]["formula"], read_nist_data("Filip"))
