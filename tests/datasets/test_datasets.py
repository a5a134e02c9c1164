import pytest

import hatmatrix as hm

ROWS = {
    "anscombe": 11,
    "auto": 392,
    "carseats": 400,
    "credit": 400,
    "galton": 898,
    "hartnagel": 38,
    "hills": 35,
    "hitters": 322,
    "insect_sprays": 72,
    "mcycle": 133,
    "moore": 45,
    "mroz": 753,
    "mtcars": 32,
    "penguins": 344,
    "plant_growth": 30,
    "slid": 7425,
    "sparrows": 116,
    "starwars": 87,
    "uscrime": 47,
    "wage": 3000,
    "wool": 27,
}


@pytest.mark.parametrize("name", hm.DATASETS)
def test_each_set_is_whole_described_and_credited(name):
    data, about = hm.load(name), hm.describe(name)
    assert len(data) == ROWS[name]
    assert list(data.columns) == list(about.columns)
    assert all(text and text in repr(about) for text in (about.credit, about.licence))


def test_only_na_is_missing():
    sex = hm.load("starwars").sex
    assert (sex.isna().sum(), (sex == "none").sum()) == (4, 6)


def test_an_unknown_name_lists_the_sets():
    with pytest.raises(ValueError, match=", ".join(ROWS)):
        hm.load("sparrow")


def test_names_ignore_case():
    assert hm.load("MTcars").attrs == {"dataset": "mtcars"}
