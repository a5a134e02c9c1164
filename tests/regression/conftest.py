import pytest

import hatmatrix as hm


@pytest.fixture
def sparrows():
    return hm.load("sparrows")


@pytest.fixture
def mtcars():
    return hm.load("mtcars")


@pytest.fixture
def penguins():
    return hm.load("penguins")


@pytest.fixture
def sparrow_fit(sparrows):
    return hm.lm("Weight ~ WingLength", sparrows)
