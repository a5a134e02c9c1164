"""The steps on arrays, beyond their agreement with lm in test_properties."""

import numpy as np
import pytest
from tests.regression.agreement import assert_agrees

import hatmatrix as hm


def test_distributions():
    # pf(c(2.5, 400), 3, 20, lower.tail = FALSE); qf(0.99, 3, 20); qt(0.95, c(1, 30))
    assert_agrees(hm.f_tail([2.5, 400], 3, 20), [0.0888437519377, 5.14824194537e-18], "p_value")
    assert_agrees(hm.f_critical(3, 20, level=0.99), 4.93819338231)
    assert_agrees(hm.t_critical([1, 30], level=0.9), [6.31375151468, 1.69726088659])
    assert type(hm.t_p_value(-2, 5)) is float


def test_mean_interval(sparrows):
    # t.test(sparrows$Weight, conf.level = 0.9)$conf.int
    assert_agrees(hm.mean_interval(sparrows.Weight, level=0.9), [13.7892102536, 14.4797552637])


def test_design_matrix_puts_the_ones_first():
    assert hm.design_matrix([2, 3], [True, False]).tolist() == [[1, 2, 1], [1, 3, 0]]


@pytest.mark.parametrize(
    ("step", "arguments", "message"),
    [
        (hm.simple_least_squares, ([1, 1], [1, 2]), "Every x is the same"),
        (hm.simple_least_squares, ([1, 2], [1, 2, 3]), "x has 2, y has 3"),
        (hm.simple_least_squares, ([1, np.nan], [1, 2]), "x has missing"),
        (hm.design_matrix, (["a", "b"],), "only numbers"),
        (hm.design_matrix, (), "at least one column"),
        (hm.normal_equations, ([[1, 0.1], [2, 0.2], [3, 0.3]], [1, 2, 4]), "full rank"),
        (hm.hat_matrix, (np.ones(30_000),), "use fit.hat"),
        (hm.sums_of_squares, (np.eye(2), [1, 2]), "single column"),
        (hm.mean_interval, ([1],), "two or more"),
    ],
)
def test_invalid_arguments(step, arguments, message):
    with pytest.raises(hm.ModelError, match=message):
        step(*arguments)
