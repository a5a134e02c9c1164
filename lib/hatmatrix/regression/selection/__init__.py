"""Model selection and validation: cross-validation, best subsets and stepwise search."""
