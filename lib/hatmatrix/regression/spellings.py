"""One-line errors that translate names from R, statsmodels and scikit-learn to this library's."""

from annotationlib import Format
from collections.abc import Callable
from functools import wraps
from inspect import Parameter, isfunction, signature

from hatmatrix.regression.errors import ModelError, format_suggestion

# Each key is hatmatrix's spelling, and its value lists the other libraries' names for it.
_ATTRIBUTES = {
    "fit.coef": "params coefficients coefs coef_ intercept_ beta",
    "fit.std_error": "bse se stderr std_err",
    "fit.resid": "residuals resids resid_response",
    "fit.fitted": "fittedvalues fitted_values mu",
    "fit.vcov": "cov_params",
    "fit.get_conf_int()": "conf_int confint",
    "fit.tidy().p_value": "pvalues pvalue p_values p_value",
    "fit.tidy().statistic": "tvalues t_values",
    "fit.glance().aic": "aic AIC",
    "fit.glance().bic": "bic BIC",
    "fit.glance().log_lik": "llf logLik log_lik",
    "fit.glance().statistic": "fvalue fstatistic",
    "fit.glance().p_value": "f_pvalue",
    "fit.r_squared": "rsquared r2 score",
    "fit.adj_r_squared": "rsquared_adj",
    "fit.df_residual": "df_resid",
    "fit.rss": "ssr sse deviance",
    "fit.mss": "ess",
    "fit.dispersion": "scale mse_resid",
    "fit.hat": "hatvalues",
    "fit.augment().cooks_d": "cooks_distance",
    "fit.augment().std_resid": "rstandard",
    "fit.augment().stud_resid": "rstudent",
    "fit.predict(rows)": "get_prediction predict_proba",
    "fit.compute_influence()": "get_influence influence dffits dfbetas",
    'fit.test_hypothesis("a = b")': "f_test t_test wald_test linearHypothesis",
    'fit.update_formula(". ~ . - x")': "update",
    'fit.tidy(robust="HC3")': "get_robustcov_results HC3_se",
    "fit.anova(type=2)": "Anova drop1",
    "fit.compare_levels(factor)": "TukeyHSD pairwise_tukeyhsd emmeans",
    "fit.test_autocorrelation()": "dwtest durbin_watson",
    "fit.profile_box_cox()": "boxcox",
    "fit.breusch_pagan()": "bptest het_breuschpagan",
    "hm.plots.diagnostics(fit)": "plot",
    "hm.lm(formula, data), whose result is already fitted": "fit ols OLS wls LinearRegression",
}
_FUNCTIONS = {
    "fit.anova(), or hm.compare(reduced, full)": "anova aov anova_lm",
    "hm.fit_glm(formula, data, family=...)": "glm GLM logit Logit poisson LogisticRegression",
    "hm.fit_robust(formula, data)": "rlm RLM",
    "hm.fit_lasso(formula, data) or hm.fit_ridge(formula, data)": "glmnet lasso ridge Lasso Ridge",
    "hm.select_stepwise(formula, data)": "step stepAIC",
    "hm.select_subsets(formula, data)": "regsubsets",
    "hm.cross_validate(formula, data)": "cross_val_score cv",
    "hm.tabulate_models(fit_1, fit_2)": "stargazer modelsummary summary_col",
    "hm.load(name)": "data load_dataset",
    "hm.t_critical(df, level)": "qt",
    "hm.t_tail(t, df)": "pt",
    **{
        f"fit.{name}()": name for name in ["tidy", "glance", "augment", "summary", "predict", "vif"]
    },
    **{f"fit.{name}": name for name in ["coef", "resid", "fitted", "vcov"]},
}
_KEYWORDS = {
    "new_rows": "newdata new_data exog data",
    "conf_level": "level alpha",
    "level": "conf_level alpha",
    "robust": "cov_type vcov",
    "type": "typ",
    "scale": "type which",
    "folds": "cv nfolds k K",
    "seed": "random_state",
    "penalties": "alpha alphas lambdas lambda_ penalty",
    "penalty": "s alpha",
    "powers": "lambdas lambda_",
    "criterion": "k",
    "weights": "w sample_weight",
}


class OneLineError(Exception):
    """An error whose message is sufficient, so IPython displays it without a traceback."""

    def _render_traceback_(self) -> list[str]:
        return [f"{type(self).__name__}: {self.args[0]}"]


class UnknownAttributeError(OneLineError, AttributeError):
    """An attribute does not exist under this name."""


class UnknownTermError(OneLineError, KeyError):
    """A coefficient does not exist under this name."""

    def __str__(self) -> str:
        return self.args[0]


class ArgumentError(OneLineError, ModelError, TypeError):
    """A call's arguments do not match the function's signature."""


def _find_spellings(name: str, spellings: dict[str, str]) -> list[str]:
    return [spelling for spelling, names in spellings.items() if name in names.split()]


def build_attribute_error(owner: type, name: str) -> AttributeError:
    """Build the error for the missing attribute `name` of a fit of class `owner`."""
    public_names = [each for each in dir(owner) if not each.startswith("_")]
    for spelling in _find_spellings(name, _ATTRIBUTES):
        attribute = spelling.removeprefix("fit.").replace("(", ".").split(".")[0]
        if attribute in public_names or spelling.startswith("hm."):
            return UnknownAttributeError(f"A fit has no {name!r}. Use {spelling}.")
    advice = "" if name.startswith("_") else format_suggestion(name, public_names)
    return UnknownAttributeError(f"{owner.__name__} has no attribute {name!r}. {advice}")


def build_module_error(name: str, public_names: list[str]) -> AttributeError:
    """Build the error for the missing attribute `name` of the hatmatrix package."""
    spellings = _find_spellings(name, _FUNCTIONS | _ATTRIBUTES)
    advice = f"Use {spellings[0]}." if spellings else format_suggestion(name, public_names)
    return UnknownAttributeError(f"hatmatrix has no {name!r}. {advice}")


def check_arguments[**P, R](function: Callable[P, R]) -> Callable[P, R]:
    """Decorate `function` to name the right keyword for an unknown or a positional option."""
    parameters = signature(function, annotation_format=Format.FORWARDREF).parameters
    kinds = [parameter.kind for parameter in parameters.values()]
    options = [name for name, each in parameters.items() if each.kind is Parameter.KEYWORD_ONLY]
    max_positional = kinds.count(Parameter.POSITIONAL_OR_KEYWORD)

    @wraps(function)
    def call(*args: P.args, **kwargs: P.kwargs) -> R:
        for name in kwargs:
            if name not in parameters:
                matches = [each for each in _find_spellings(name, _KEYWORDS) if each in parameters]
                choices = [each for each in parameters if each not in ("fit", "self")]
                advice = f"Use {matches[0]}=." if matches else format_suggestion(name, choices)
                if name == "alpha" and matches and "level" in matches[0]:
                    advice = f"Use {matches[0]}=, which is 1 - alpha."
                raise ArgumentError(f"{function.__name__}() has no {name}=. {advice}")
        if options and len(args) > max_positional and Parameter.VAR_POSITIONAL not in kinds:
            keywords = ", ".join(f"{name}=" for name in options)
            raise ArgumentError(f"{function.__name__}() takes its options by keyword: {keywords}.")
        return function(*args, **kwargs)

    return call


def check_method_arguments[T: type](cls: T) -> T:
    """Apply `check_arguments` to each public method that `cls` defines."""
    for name, member in list(vars(cls).items()):
        if isfunction(member) and not name.startswith("_"):
            setattr(cls, name, check_arguments(member))
    return cls
