"""The checker's wording. A hint is a question, since a match suggests a cause without proving it.

The same words serve every assignment, so none holds a number from the data.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class Hint:
    label: str | None  # how the class report counts it; None if it names no cause
    question: str


# Known mistakes, which `mistakes` recognises from the model.

X_AND_Y_SWAPPED = Hint(
    "x and y swapped",
    "Did you swap the two variables? The response is the one that the line predicts.",
)
OTHER_COEFFICIENT = Hint(
    "slope and intercept exchanged",
    "Did you exchange the slope and the intercept? Look again at which term is which.",
)
OTHER_TERM = Hint("another term's row", "Did you read the row of another term?")
NO_INTERCEPT = Hint(
    "intercept omitted",
    "Did you leave out the intercept? Without one, nothing is measured from its mean.",
)
CORRELATION_FOR_SLOPE = Hint(
    "correlation given as slope",
    "Is that the correlation? A slope has units: those of y for each unit of x.",
)
MIXED_DIVISORS = Hint(
    "sample covariance over population variance",
    "Do your covariance and variance divide by the same thing? np.cov uses n − 1, and np.var n.",
)
RESIDUAL_REVERSED = Hint(
    "residual reversed",
    "Did you subtract the right way round? A residual is observed minus fitted.",
)
R_FOR_R_SQUARED = Hint("r given as R²", "Is that the correlation r, rather than R²?")
R_SQUARED_FOR_R = Hint("R² given as r", "Is that R², rather than the correlation r?")
SIGN_OF_R_LOST = Hint(
    "sign of r lost", "Did a square root lose the sign? The correlation has the sign of the slope."
)
ADJUSTED_FOR_PLAIN = Hint("adjusted R² for R²", "Is that the adjusted R², rather than R² itself?")
PLAIN_FOR_ADJUSTED = Hint(
    "R² for adjusted R²", "Is that R² before it is adjusted for the number of coefficients?"
)
UNEXPLAINED_SHARE = Hint(
    "RSS/TSS for R²", "Is that the share of the variation that the model leaves unexplained?"
)
DIVIDED_BY_N = Hint(
    "RSS divided by n",
    "Did you divide RSS by n? Each estimated coefficient uses up one degree of freedom.",
)
DIVIDED_BY_N_MINUS_1 = Hint(
    "RSS divided by n − 1",
    "Did you divide RSS by n − 1? That is for one mean; count this model's coefficients.",
)
VARIANCE_FOR_STANDARD_ERROR = Hint(
    "variance for standard error",
    "Did you use a variance where a standard error belongs? That is its square root.",
)
STANDARD_ERROR_FOR_VARIANCE = Hint(
    "standard error for variance", "Did you take a square root? This one is in squared units."
)
DIVIDED_BY_ROOT_N_AGAIN = Hint(
    "standard error divided by √n again",
    "Did you divide by √n? A coefficient's standard error already allows for the sample size.",
)
WRONG_DEGREES_OF_FREEDOM = Hint(
    "wrong degrees of freedom",
    "How many degrees of freedom did you use? The residuals have n less one for each coefficient.",
)
Z_FOR_T = Hint(
    "z for t",
    "Did you use 1.96, 2 or another normal quantile? With σ estimated, the multiplier comes from "
    "t, on the residual degrees of freedom.",
)
NORMAL_P_VALUE = Hint(
    "p-value from the normal",
    "Did you use the normal distribution? With σ estimated, the statistic follows t.",
)
ONE_TAILED_QUANTILE = Hint(
    "one-tailed quantile",
    "Did you put all of the leftover probability in one tail? An interval leaves half in each.",
)
ONE_TAIL = Hint(
    "one tail for two", "Did you count only one tail? A two-sided test counts both directions."
)
DOUBLED_AGAIN = Hint("p-value doubled again", "Did you double a p-value that had both tails in it?")
CONFIDENCE_FOR_PREDICTION = Hint(
    "confidence interval for prediction interval",
    "Is that the interval for the mean response? One new case also scatters about that mean.",
)
PREDICTION_FOR_CONFIDENCE = Hint(
    "prediction interval for confidence interval",
    "Is that the interval for one new case? The question is about the mean of all such cases.",
)
LOG_COEFFICIENT_AS_PERCENT = Hint(
    "log coefficient read as a percentage",
    "Did you multiply the coefficient by 100? That is only an approximation: undo the log first.",
)
INTERACTION_IGNORED = Hint(
    "interaction ignored",
    "Is that the main effect alone? With an interaction, the slope depends on the other variable.",
)
INTERACTION_ALONE = Hint(
    "interaction alone",
    "Is that the interaction alone? It is a difference between slopes, rather than a slope.",
)
LEVERAGE_IGNORED = Hint(
    "residual scaled without leverage",
    "Did you divide by σ̂ alone? A residual's variance also depends on its leverage.",
)
INTERNAL_FOR_EXTERNAL = Hint(
    "internally for externally studentised",
    "Does your σ̂ include this observation? A studentised residual uses the fit without it.",
)
EXTERNAL_FOR_INTERNAL = Hint(
    "externally for internally studentised",
    "Does your σ̂ leave this observation out? A standardised residual uses the whole fit's.",
)
VIF_WITHOUT_INTERCEPT = Hint(
    "VIF without an intercept", "Did the regression on the other predictors have an intercept?"
)

# Diagnoses that need only the answer and the reference.

UNRECOGNISED = Hint(None, "Can you check each step against what the question asks for?")
NEARLY = Hint(None, "You are close. Did you round along the way, or miscount by one?")
ROUNDED_TOO_FAR = Hint("rounded too far", "Did you round? Keep at least three significant digits.")
WRONG_SIGN = Hint("wrong sign", "The sign is wrong. Did you subtract the right way round?")
WRONG_ORDER = Hint("wrong order", "Are the entries in the order that the question asks for?")
PERCENT_FOR_PROPORTION = Hint(
    "out by a factor of 100", "Does the question ask for a percentage or for a proportion?"
)
POWER_OF_TEN = Hint(
    "out by a power of ten", "The digits are right. Are the units, and the decimal point?"
)
P_VALUE_OF_ZERO = Hint(
    "p-value of zero",
    "Did rounding, or 1 − cdf, lose a tiny p-value? Ask for the upper tail directly.",
)
WRONG_WIDTH = Hint(None, "The centre is right. Are the level and the standard error?")
WRONG_CENTRE = Hint(None, "Is your interval centred on the right estimate?")
WRONG_ROWS = Hint("model fitted to other rows", "Did you fit it to the rows that were asked for?")
WRONG_RESPONSE = Hint("wrong response", "Is the right response on the left of the ~?")
WRONG_NUMBER_OF_TERMS = Hint(
    "too many or too few terms", "Does the model have an intercept, and just the terms asked for?"
)
WRONG_PREDICTORS = Hint(
    "wrong predictors",
    "Are the right predictors on the right of the ~, and any weights or GLM family as asked?",
)
RIGHT_ON_SOME_INPUTS = Hint(
    "right on some inputs only",
    "Does it assume anything about its arguments that holds for only some inputs?",
)
XOR_FOR_POWER = Hint("^ for **", "Did you write ^ for a power? In Python, a power is **.")
WRONG_TEXT_SPACING = Hint(
    "case or spacing", "Are the capitals and the spaces as the question asks?"
)
MISSPELT_TEXT = Hint("misspelt", "You are close. Is it spelt correctly?")
EXTRA_TERMS = Hint("too many terms", "Do some of your terms not belong?")
MISSING_TERMS = Hint("too few terms", "Your terms all belong. Are some missing?")
LABELS_SWAPPED = Hint("axis labels swapped", "The points are right. Did you swap the axis labels?")
AXES_SWAPPED = Hint("axes swapped", "Did you swap the axes?")
WRONG_POINTS = Hint("wrong points", "Does the plot show just the rows and variables asked for?")
WRONG_LINE = Hint("wrong line", "The points are right. Does the line come from the right model?")


def create_column_hint(name: str) -> Hint:
    return Hint(
        None, f"The {name} column differs. Does it use the right formula and data, unrounded?"
    )


def create_rounding_hint(digits: int) -> Hint:
    if digits == 3:
        return ROUNDED_TOO_FAR
    return Hint(ROUNDED_TOO_FAR.label, f"Did you round? Keep at least {digits} significant digits.")
