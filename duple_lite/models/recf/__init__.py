"""RECF (He, Zhuo and Law, 2017). With the paper open, read in this order:

``skip_gram``     Eq. 1: a vector for each word
``descriptions``  step 1 of Algorithm 1: a vector for each item
``equations``     the objective of Eq. 2, and the closed forms that lower it
``solver``        step 3: one sweep over all the unknowns
``model``         Algorithm 1 as a whole, and the paper's four baselines
"""

from duple_lite.models.recf.model import (
    LITERAL,
    Csvd,
    CsvdBinary,
    CsvdTfidf,
    Recf,
    RecfSettings,
    Svd,
)

__all__ = ["LITERAL", "Csvd", "CsvdBinary", "CsvdTfidf", "Recf", "RecfSettings", "Svd"]
