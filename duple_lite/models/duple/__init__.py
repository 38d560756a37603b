"""DUPLE (Dong, Song, Zheng, Wei and Zhao, 2023). With the paper open, read in this order:

``equations``     each numbered equation, as a function on tensors
``base``          the parameters, and which function each equation of a model is
``covariance``    the model as printed, with the smallest repair
``precision``     the model that the authors' code computes, which is ``duple``
``variants``      the two variants of Table 4, and DUPLE without attributes
``explanations``  section 3.4: profiles and reasons
"""

from duple_lite.models.duple.base import DupleSettings
from duple_lite.models.duple.covariance import CovarianceSettings, DupleCovariance
from duple_lite.models.duple.precision import Duple
from duple_lite.models.duple.variants import DupleDiag, DupleIden, PlainDuple

__all__ = [
    "CovarianceSettings",
    "Duple",
    "DupleCovariance",
    "DupleDiag",
    "DupleIden",
    "DupleSettings",
    "PlainDuple",
]
