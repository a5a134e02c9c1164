# R's answers for each line of formulas.txt. Run from this folder: Rscript make_r_formulas.R
suppressMessages({library(jsonlite); library(splines)})
invisible(Sys.setlocale("LC_COLLATE", "C"))

one <- function(line) {
  part <- trimws(strsplit(line, ";")[[1]])
  d <- read.csv(sprintf("../../../lib/hatmatrix/datasets/%s.csv", part[1]), stringsAsFactors = TRUE)
  weights <- if (length(part) > 2) str2lang(part[3])
  m <- eval(bquote(lm(as.formula(part[2]), d, weights = .(weights))))
  s <- summary(m)
  # The last rows that carry weight. `row` counts from 0.
  rows <- tail(names(hatvalues(m)), 2)
  table <- anova(m)
  list(data = part[1], formula = part[2], weights = part[3], term = I(names(coef(m))),
    estimate = I(unname(coef(m))), std_error = I(unname(sqrt(diag(vcov(m))))), nobs = nobs(m),
    sigma = s$sigma, r_squared = if (is.null(m$offset)) s$r.squared else NA, aic = AIC(m),
    anova_term = I(rownames(table)), anova_df = I(table$Df), sum_sq = I(table$`Sum Sq`),
    row = as.integer(rows) - 1L, fitted = unname(fitted(m)[rows]),
    hat = unname(hatvalues(m)[rows]), stud_resid = unname(rstudent(m)[rows]))
}
lines <- grep("^#", readLines("formulas.txt"), value = TRUE, invert = TRUE)
json <- sapply(lines, function(l) toJSON(suppressWarnings(one(l)), auto_unbox = TRUE, digits = I(13), na = "null"))
writeLines(json, "r_formulas.jsonl")
