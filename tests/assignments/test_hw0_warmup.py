from tests.assignments.harness import (
    assert_all_made,
    assert_hint,
    load_solved,
    parametrize_mistakes,
)

ID = "hw0-warmup"

MISTAKES = {
    "n_characters": {
        "columns counted": "n_characters = len(starwars.columns)",
        "cells counted": "n_characters = starwars.size",
    },
    "mean_mass": {"all species": "mean_mass = starwars['mass'].mean()"},
    "slope": {"slope and intercept exchanged": "slope = fit.coef.iloc[0]"},
    "slope_meaning": {
        "slope read as a level": "slope_meaning = 'a'",
        "x and y swapped": "slope_meaning = 'C'",
        "slope read as exact": "slope_meaning = '(d)'",
    },
    "line_at": {"slope and intercept exchanged": "def line_at(a, b, x): return a * x + b"},
    "passenger_mass": {"intercept left out": "passenger_mass = slope * 185"},
}


@parametrize_mistakes(MISTAKES)
def test_a_mistake_gets_its_hint(name, label, code):
    assert_hint(ID, name, label, code)


def test_every_known_mistake_is_made():
    assert_all_made(ID, MISTAKES)


def test_the_slides_rounded_line_earns_full_marks():
    typed = {"slope": "slope = 1.11", "passenger_mass": "passenger_mass = -116.58 + 1.11 * 185"}
    assert load_solved(ID).get_statuses(typed) == {}


def test_a_line_through_every_species_loses_its_point_once():
    assert load_solved(ID).get_statuses(
        {
            "fit": "fit = hm.lm('mass ~ height', starwars.dropna(subset=['mass', 'height']))",
            "picture": "picture = hm.plots.fitted_line(hm.lm('mass ~ height', humans))",
        }
    ) == {"fit": "wrong", "slope": "followed_through", "passenger_mass": "followed_through"}


def test_the_slope_of_a_line_fitted_backwards_follows_through():
    code = {"fit": "fit = hm.lm('height ~ mass', humans)", "slope": "slope = fit.coef['mass']"}
    assert load_solved(ID).get_statuses(code)["slope"] == "followed_through"


def test_too_many_humans_are_attributed_to_the_rows():
    code = "humans = starwars[starwars.species == 'Human']"
    assert "made from the rows" in load_solved(ID).score_code("humans", code).message
