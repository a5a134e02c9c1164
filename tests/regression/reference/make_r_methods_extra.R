# Further cases: weights, missing values, offsets, aliasing and interactions.
# Run from this directory: Rscript make_r_methods_extra.R
source("r_methods.R")
library(splines)
fit_weighted <- function(fitter, formula, data, weights, ...) do.call(fitter, list(formula, data = data, weights = if (!is.null(weights)) data[[weights]], ...))
tabulate_coef <- function(fit) list(term = names(coef(fit)), estimate = unname(coef(fit)), std_error = unname(sqrt(diag(vcov(fit)))))

compute_weighted_anova_2 <- function(formula, data, weights) {
  table <- Anova(fit_weighted(lm, formula, data, weights), type = 2)
  list(term = rownames(table), df = table$Df, sum_sq = table$`Sum Sq`, p_value = table$`Pr(>F)`)
}
compute_weighted_influence <- function(formula, data, weights) {
  fit <- fit_weighted(lm, formula, data, weights)
  betas <- as.list(as.data.frame(dfbetas(fit)))
  c(list(dffits = unname(dffits(fit)), cov_ratio = unname(covratio(fit))), setNames(betas, paste0("dfbetas_", names(betas))))
}
fit_weighted_robust <- function(formula, data, weights) tabulate_coef(fit_weighted(rlm, formula, data, weights, maxit = 500, acc = 1e-12))
fit_subset <- function(formula, data, subset) tabulate_coef(do.call(lm, list(formula, data, subset = subset + 1)))
update_formula <- function(formula, data, change) tabulate_coef(lm(update(formula(lm(formula, data)), as.formula(change)), data))
fit_weighted_lasso <- function(formula, data, weights, penalties) {
  beta <- coef(glmnet(model.matrix(formula, data)[, -1], data[[1]], weights = data[[weights]], lambda = penalties, thresh = 1e-22))
  list(estimate = c(as.matrix(beta)))
}
cross_validate_lasso <- function(formula, data, penalties) {
  data <- na.omit(data)
  result <- cv.glmnet(model.matrix(formula, data)[, -1], model.response(model.frame(formula, data)), lambda = penalties,
                      foldid = (seq_len(nrow(data)) - 1) %% 5 + 1, thresh = 1e-22, maxit = 1e8)
  list(mse = result$cvm, std_error = result$cvsd)
}
search_stepwise <- function(formula, data, direction, criterion) {
  data <- na.omit(data)
  environment(formula) <- environment()
  full <- lm(formula, data)
  start <- if (direction == "forward") update(full, . ~ 1) else full
  tabulate_coef(step(start, formula(full), direction = direction, k = if (criterion == "bic") log(nrow(data)) else 2, trace = 0))
}
compare_models <- function(formula, data, others) {
  table <- do.call(anova, lapply(c(formula, lapply(others, as.formula)), lm, data = data))
  list(rss = table$RSS, df = table$Df, statistic = table$F, p_value = table$`Pr(>F)`)
}

# confint() interpolates the profile, so each limit is found here as a root of the profile deviance.
describe_glm <- function(formula, data, family, weights = NULL) {
  control <- list(epsilon = 1e-14, maxit = 100)
  fit <- fit_weighted(glm, formula, data, weights, family = family, control = control)
  fit <- fit_weighted(glm, formula, data, weights, family = family, control = control, start = coef(fit))
  X <- model.matrix(fit)
  offset <- if (is.null(fit$offset)) 0 else fit$offset
  limits <- suppressMessages(confint(fit))
  for (j in seq_len(ncol(X))) for (side in 1:2) {
    excess <- function(b) glm.fit(X[, -j, drop = FALSE], fit$y, fit$prior.weights, start = coef(fit)[-j] + vcov(fit)[-j, j] / vcov(fit)[j, j] * (b - coef(fit)[j]),
                                  offset = offset + b * X[, j], family = fit$family, control = control)$deviance - fit$deviance - qchisq(0.95, 1)
    limits[j, side] <- uniroot(excess, limits[j, side] + c(-0.3, 0.3) * sqrt(vcov(fit)[j, j]), tol = 1e-14)$root
  }
  prediction <- predict(fit, type = "response", se.fit = TRUE)
  c(tabulate_coef(fit), list(conf_low = unname(limits[, 1]), conf_high = unname(limits[, 2]), deviance = fit$deviance,
    null_deviance = fit$null.deviance, aic = AIC(fit), bic = BIC(fit), type_1 = anova(fit)$Deviance[-1], type_2 = Anova(fit)$`LR Chisq`),
    lapply(list(hat = hatvalues(fit), cooks_d = cooks.distance(fit), std_resid = rstandard(fit), fitted = prediction$fit,
                prediction_error = prediction$se.fit), function(values) unname(head(values, 5))))
}

suppressWarnings(write_cases(list(
  define_case("compute_anova_2", "penguins", "body_mass_g ~ species * sex * bill_depth_mm + offset(flipper_length_mm)"),
  define_case("compute_anova_2", "mtcars", "mpg ~ factor(cyl) * factor(gear) + wt"),
  define_case("compute_anova_2", "mtcars", "mpg ~ 0 + factor(cyl) + poly(wt, 2)"),
  define_case("compute_weighted_anova_2", "mtcars", "mpg ~ wt * factor(am) + hp", weights = "carb"),
  define_case("test_hypothesis", "mtcars", "mpg ~ wt * factor(cyl) + I(hp^2)", hypothesis = c("factor(cyl)6 = factor(cyl)8", "2 wt - wt:factor(cyl)6 = -1", "(Intercept) = 30", "I(hp^2)")),
  define_case("test_hypothesis", "uscrime", "y ~ M + M.F + Po1 + Po2", hypothesis = c("Po1 + Po2 = 0.5*M", "M.F = 1")),
  define_case("compare_levels", "moore", "conformity ~ fcategory * partner.status", factor_name = "fcategory"),
  define_case("compare_levels", "moore", "conformity ~ fcategory + partner.status", factor_name = "partner.status"),
  define_case("compare_levels", "carseats", "Sales ~ ShelveLoc * log(Price) + US", factor_name = "ShelveLoc"),
  define_case("compare_levels", "penguins", "body_mass_g ~ species * bill_depth_mm + sex", factor_name = "species"),
  define_case("compare_levels", "mroz", "lwg ~ wc * hc + age", factor_name = "wc"),
  define_case("test_lack_of_fit", "wool", "cycles ~ log(len) + amp"),
  define_case("test_lack_of_fit", "penguins", "body_mass_g ~ flipper_length_mm + sex"),
  define_case("compute_weighted_influence", "mtcars", "mpg ~ wt + factor(am) + offset(qsec)", weights = "carb"),
  define_case("profile_box_cox", "penguins", "body_mass_g ~ species + sex", powers = c(-1, 0, 0.01, 1)),
  define_case("test_autocorrelation", "mtcars", "mpg ~ wt + hp + factor(cyl)"),
  define_case("test_autocorrelation", "hartnagel", "ftheft ~ mtheft + partic"),
  define_case("test_autocorrelation", "plant_growth", "weight ~ group"),
  define_case("test_autocorrelation", "sparrows", "Weight ~ WingLength"),
  define_case("fit_robust", "starwars", "mass ~ height"),
  define_case("fit_weighted_robust", "mtcars", "mpg ~ wt * factor(am) + offset(qsec)", weights = "carb"),
  define_case("fit_subset", "penguins", "body_mass_g ~ species + ns(bill_depth_mm, 2)", subset = c(0:40, 0:9, 160:200)),
  define_case("update_formula", "penguins", "body_mass_g ~ sex + species * bill_depth_mm", change = "log(.) ~ . - sex + I(year^2)"),
  define_case("update_formula", "mtcars", "mpg ~ wt + hp + offset(qsec) - 1", change = "~ . * am"),
  define_case("compare_models", "mtcars", "mpg ~ wt", others = c("mpg ~ wt + hp", "mpg ~ wt * hp + factor(cyl)")),
  define_case("describe_glm", "mtcars", "am ~ wt + hp", family = "binomial"),
  define_case("describe_glm", "penguins", "sex ~ species * body_mass_g + year", family = "binomial"),
  define_case("describe_glm", "mtcars", "I(am * (gear - 3) / gear) ~ hp", family = "binomial", weights = "gear"),
  define_case("describe_glm", "mtcars", "carb ~ wt + factor(am) + offset(log(cyl))", family = "poisson", weights = "gear"),
  define_case("describe_glm", "insect_sprays", "count ~ 0 + spray", family = "poisson"),
  define_case("fit_weighted_lasso", "carseats", "Sales ~ Price * ShelveLoc + Age", weights = "Education", penalties = c(0.5, 0.01)),
  define_case("cross_validate_lasso", "hitters", "Salary ~ .", penalties = c(100, 10, 1)),
  define_case("cross_validate", "penguins", "body_mass_g ~ bs(bill_depth_mm, 5) * sex + offset(year)", fold_count = 7),
  define_case("cross_validate", "auto", "mpg ~ poly(weight, 3) * factor(origin)", fold_count = 4),
  define_case("select_subsets", "mtcars", "mpg ~ wt * hp + qsec + disp + drat + am"),
  define_case("search_stepwise", "uscrime", "y ~ .", direction = "forward", criterion = "aic"),
  define_case("search_stepwise", "hitters", "Salary ~ .", direction = "both", criterion = "bic"),
  define_case("search_stepwise", "mtcars", "mpg ~ (wt + hp + qsec + factor(am))^2", direction = "both", criterion = "aic"),
  define_case("search_stepwise", "penguins", "body_mass_g ~ (species + sex + island + bill_depth_mm)^2", direction = "backward", criterion = "bic")
), "../../../lib/hatmatrix/datasets", "r_methods_extra.json"))
