"""R's formulas: their syntax, their terms, and the values of their variables."""
