import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from tests.checking.scoring import score_answer

import hatmatrix as hm

CARS = hm.load("mtcars")
FIT = hm.lm("mpg ~ hp + factor(cyl)", CARS)
PEER_FIT = smf.ols("mpg ~ hp + C(cyl)", CARS).fit()
TIDY = FIT.tidy()


@pytest.mark.parametrize(
    "answer",
    [
        TIDY.iloc[::-1, ::-1],
        TIDY.sort_values("estimate", ignore_index=True),
        TIDY.set_index("term").T,
        TIDY.drop(columns="term"),
        TIDY.assign(stars="*", spare=1),
        TIDY.to_dict("list"),
        TIDY.rename(columns=lambda name: name.replace("_", ".")),
        TIDY.set_index("term").map(lambda number: float(f"{number:.3g}")),
        PEER_FIT.summary2().tables[1],
    ],
)
def test_every_accepted_form_of_a_table(answer):
    assert score_answer("table", answer, TIDY).status == "correct"


@pytest.mark.parametrize(
    "answer, fragment",
    [
        (FIT.tidy(conf_int=False), "no conf_low, conf_high"),
        (FIT.tidy(conf_level=0.9), "The conf_low column differs"),
        (TIDY.assign(p_value=TIDY["p_value"].clip(1e-9)), "The p_value column differs"),
        (TIDY.assign(term=TIDY["term"][::-1].to_numpy()), "The estimate column differs"),
        (TIDY[:2], "2 rows where 4"),
        (FIT, "a whole fitted model"),
        (PEER_FIT.summary().tables[1], "summary2"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_wrong_table_is_told_where_to_look(answer, fragment):
    verdict = score_answer("table", answer, TIDY)
    assert verdict.credit == 0
    assert fragment in verdict.message


def test_rows_without_names_may_come_in_any_order():
    shuffled = CARS.sort_values("qsec", ignore_index=True)
    assert score_answer("table", shuffled, CARS[["mpg", "hp"]]).credit == 1
    assert score_answer("table", shuffled.assign(hp=CARS["hp"]), CARS[["mpg", "hp"]]).credit == 0


def test_statsmodels_counts_one_parameter_fewer_in_aic_and_bic():
    right = FIT.glance()[["adj_r_squared", "aic", "bic", "nobs"]]
    peer = {name: getattr(PEER_FIT, name) for name in ("rsquared_adj", "aic", "bic", "nobs")}
    assert score_answer("table", pd.Series(peer), right).credit == 1
    assert score_answer("table", peer | {"aic": PEER_FIT.aic - 2}, right).credit == 0
    assert score_answer("number", PEER_FIT.aic, right["aic"], also=[right["aic"] - 2]).credit == 1


def test_an_anova_table_from_statsmodels():
    fit, peer = hm.lm("mpg ~ hp + qsec", CARS), smf.ols("mpg ~ hp + qsec", CARS).fit()
    assert score_answer("table", sm.stats.anova_lm(peer), fit.anova()).credit == 1


def test_a_model_is_the_same_however_it_is_written():
    columns = np.column_stack([CARS["cyl"] == 4, CARS["hp"], CARS["cyl"] == 8, np.ones(32)])
    for answer in (
        PEER_FIT,
        sm.OLS(CARS["mpg"].to_numpy(), columns).fit(),
        hm.lm("mpg ~ factor(cyl) + hp", CARS.sort_values("hp")),
    ):
        assert score_answer("model", answer, FIT).status == "correct"


@pytest.mark.parametrize(
    "formula, rows, label",
    [
        ("mpg ~ hp + factor(cyl)", 31, "model fitted to other rows"),
        ("hp ~ mpg + factor(cyl)", 32, "wrong response"),
        ("mpg ~ hp + cyl", 32, "too many or too few terms"),
        ("mpg ~ disp + factor(cyl)", 32, "wrong predictors"),
    ],
)
def test_a_wrong_model_is_told_which_part_differs(formula, rows, label):
    assert score_answer("model", hm.lm(formula, CARS[:rows]), FIT).mistake == label


def test_a_model_must_be_fitted():
    assert "not fitted" in score_answer("model", smf.ols("mpg ~ hp + C(cyl)", CARS), FIT).message


def test_one_row_of_predictions_is_read_as_its_prediction():
    cars, new = hm.load("mtcars"), pd.DataFrame({"wt": [3.0]})
    fit, peer = hm.lm("mpg ~ wt", cars), smf.ols("mpg ~ wt", cars).fit()
    right = peer.params @ [1, 3]
    for row in fit.predict(new), fit.predict(new).iloc[0], peer.get_prediction(new).summary_frame():
        assert score_answer("number", row, right).status == "correct"
    for table in fit.predict({"wt": [3.0, 4.0]}), cars["mpg"].describe():
        assert score_answer("number", table, right).status == "malformed"
