
from hatmatrix.checking.key import Key

key = Key()
key.number("total", 12.5, "1.1")
key.number("mean", 3.125, "1.1", follows=lambda total: total / 4)
key.number("largest", 6.5, "1.2", open=True)
key.written("why", "1.2", "RUBRIC: one point for the outlier, one for the median.")
