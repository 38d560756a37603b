"""Whether four published metrics can all be means over one set of ranks."""

import numpy as np
import pandas as pd
from scipy.optimize import linprog

from duple_lite.data.split import SAMPLED
from duple_lite.evaluation.metrics import ranking_metrics

ROUNDING = 0.01
"""How far a printed figure may be from the true one, in points, whether rounded or cut short."""


def rewards() -> pd.DataFrame:
    """Each metric's reward, in per cent, for each untied rank from 1 to 101."""
    above = np.arange(SAMPLED + 1)
    metrics = ranking_metrics(above, np.zeros_like(above), np.full_like(above, SAMPLED))
    return 100 * pd.DataFrame(metrics, pd.Index(above + 1, name="rank"))


def ndcg_bounds(auc: float, mrr: float, hit_rate: float) -> tuple[float, float]:
    """The least and the greatest NDCG@10 that these allow, in per cent; NaN if no ranks give them.

    The unknowns are the shares of users at each rank, in which every metric is linear.
    """
    reward, given = rewards(), np.array([auc, mrr, hit_rate])
    known = reward[["auc", "mrr", "hr@10"]].to_numpy().T
    limits = {
        "A_ub": np.vstack([known, -known]),
        "b_ub": np.concatenate([given + ROUNDING, ROUNDING - given]),
        "A_eq": np.ones((1, len(reward))),
        "b_eq": [1],
    }
    least, greatest = (linprog(sign * reward["ndcg@10"], **limits) for sign in (1, -1))
    return (least.fun, -greatest.fun) if least.success else (np.nan, np.nan)


def check(table: pd.DataFrame) -> pd.DataFrame:
    """Each row's ``least`` and ``greatest`` NDCG@10, and the ``excess`` by which it is outside."""
    found = [ndcg_bounds(*row) for row in table[["auc", "mrr", "hr@10"]].to_numpy()]
    bounds = pd.DataFrame(found, table.index, ["least", "greatest"], dtype=float)
    ndcg = table["ndcg@10"]
    excess = ndcg - np.clip(ndcg, bounds["least"].to_numpy(), bounds["greatest"].to_numpy())
    excess = excess.where(bounds["least"].notna())
    return pd.concat([table, bounds], axis=1).assign(
        excess=excess, consistent=excess.abs() <= ROUNDING
    )
