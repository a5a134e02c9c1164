"""The sentence fits the kind of term, and claims to hold constant only what can be."""

import pytest

import hatmatrix as hm

PENGUINS = hm.load("penguins").dropna()
PENGUINS = PENGUINS.assign(
    y=PENGUINS.body_mass_g, x=PENGUINS.bill_depth_mm, z=PENGUINS.bill_length_mm
)


def test_the_slides_sentence_in_the_datas_units(sparrow_fit):
    assert sparrow_fit.interpret("WingLength") == (
        "The coefficient for WingLength is 0.467 (95% CI: 0.399, 0.536). A one-unit increase in "
        "WingLength (millimetres) goes with an expected increase in Weight of 0.467 grams."
    )
    assert "0.467 g." in sparrow_fit.interpret("WingLength", units={"Weight": "g"})
    assert "extrapolation" in sparrow_fit.interpret("(Intercept)")


def test_a_rescaled_column_loses_its_unit(sparrows):
    fit = hm.lm("Weight ~ WingLength", sparrows.assign(Weight=sparrows.Weight / 1000))
    assert "grams" not in fit.interpret("WingLength")


@pytest.mark.parametrize(
    ("formula", "term", "words", "held"),
    [
        ("y ~ x + z + sex", "x", "A one-unit increase in x", "z and sex"),
        ("y ~ x + offset(z)", "x", "expected decrease in y", "z"),
        ("y ~ sex", "sexmale", "higher when sex is male than when it is female", None),
        ("y ~ 0 + sex", "sexmale", "When sex is male, the expected y is", None),
        ("y ~ 1", "(Intercept)", "The expected y is", None),
        ("y ~ x * sex", "x", "When sex is female, a one-unit increase in x", None),
        ("y ~ x * sex + z", "sexmale", "When x is 0, the expected y", "z"),
        ("y ~ x * sex", "x:sexmale", "The slope of y on x is", None),
        ("y ~ x * z", "x:z", "for a one-unit increase in z", None),
        ("y ~ sex/x", "sexmale:x", "When sex is male, a one-unit increase in x", None),
        ("y ~ sex * species", "sexmale:speciesGentoo", "The difference in expected y", None),
        ("y ~ scale(x)", "scale(x)", "one standard deviation in x", None),
        ("y ~ x + I(x^2) + z", "x", "only where x is 0", None),
        ("y ~ x + I(x^2) + z", "I(x^2)", "bend", None),
        ("y ~ x + I(x^2) + z", "z", "increase in z", "x"),
        ("y ~ x + I(x/z)", "x", "not a slope by itself", None),
        ("y ~ poly(x, 2) + z", "poly(x, 2)1", "not a slope by itself", None),
        ("y ~ ordered(year)", "ordered(year).L", "contrast across its levels", None),
    ],
)
def test_wording(formula, term, words, held):
    sentence = hm.lm(formula, PENGUINS).interpret(term)
    assert words in sentence
    assert f"holding {held} constant" in sentence if held else "holding" not in sentence


@pytest.mark.parametrize(
    ("formula", "y", "words"),
    [
        ("log(y) ~ x", lambda x: 1.5**x, "an increase of 50.0% in the geometric mean of y"),
        ("log10(y) ~ x", lambda x: 0.8**x, "a decrease of 20.0%"),
        ("log(y) ~ log(x)", lambda x: x**2, "A 1% increase in x goes with an increase of 2.01%"),
        (
            "log(y) ~ log(x, base = 2)",
            lambda x: x**2,
            "doubling of x goes with an increase of 300%",
        ),
        (
            "log(y, 2) ~ log10(x)",
            lambda x: x,
            "tenfold increase in x goes with an increase of 900%",
        ),
    ],
)
def test_logs_become_ratios(formula, y, words):
    fit = hm.lm(formula, {"x": range(1, 6), "y": [y(x) for x in range(1, 6)]})
    assert words in fit.interpret(fit.coef.index[1])


def test_a_column_of_zeros_and_ones_compares_two_groups(mtcars):
    gap = mtcars.groupby("vs").mpg.mean().diff()[1]
    words = f"{gap:.2f} miles per gallon higher when vs is 1 than when it is 0."
    assert hm.lm("mpg ~ vs", mtcars).interpret("vs").endswith(words)
