"""How much each term of a score counts, learned so that hidden likes rank high."""

import numpy as np
import torch
from scipy.optimize import minimize
from torch import Tensor

_SHARPNESS = 6.0
_SOFT_CUT = 12.0
# For log w, b and c: the price of a squared change, and the limits.
_PRIOR = (0.2, 10.0, 2.0)
_BOUNDS = [(-8, 8), (-1, 1), (-1, 2)]
_STEPS = 20


def item_weights(blend: Tensor, traits: Tensor) -> Tensor:
    """w·n^b (terms, ...), from a row (log w, b) for each term and the items' log n (1, ...).

    A further column of the blend is the exponent of a further row of ``traits``.
    """
    used = traits[: blend.shape[1] - 1]
    logs = torch.addmm(blend[:, :1], blend[:, 1:], used.flatten(1))
    return logs.exp().view(-1, *used.shape[1:])


def blended(terms: Tensor, scales: Tensor, weights: Tensor) -> Tensor:
    """The scores (histories, items): the sum of the terms, each scaled and weighted."""
    scores = terms.new_zeros(terms.shape[:0:-1])
    for term, scale, weight in zip(terms, scales, weights, strict=True):
        scores.addcmul_((term / scale).T, weight)
    return scores


def smooth_ndcg(scores: Tensor) -> Tensor:
    """A differentiable NDCG@10 for each row of scores (cases, candidates), the hidden like first.

    A rank is a sum of steps, one for each rival. Here the steps are sigmoids, and the cut after
    the tenth place is a slope.
    """
    spread = (scores.var(1, keepdim=True) + 1e-12).sqrt()
    above = (_SHARPNESS * (scores[:, 1:] - scores[:, :1]) / spread).sigmoid().sum(1)
    return 1 / torch.log2(2 + above) / (1 + (above / _SOFT_CUT) ** 2)


@torch.enable_grad()
def learn_blend(
    terms: Tensor, traits: Tensor, start: Tensor, weights: Tensor | float = 1
) -> Tensor:
    """The blend with the best smooth NDCG, held near ``start`` when cases are few.

    Shapes: terms (terms, cases, candidates), traits (traits, cases, candidates), weights (cases,).
    """
    prior = start.new_tensor(_PRIOR[: start.shape[1]])

    def loss(values: np.ndarray) -> tuple[float, np.ndarray]:
        blend = start.new_tensor(values).view_as(start).requires_grad_()
        scores = (terms * item_weights(blend, traits)).sum(0)
        value = (prior * (blend - start).square()).sum() - (weights * smooth_ndcg(scores)).sum()
        (gradient,) = torch.autograd.grad(value, blend)
        return value.item(), gradient.flatten().double().cpu().numpy()

    first, bounds = start.flatten().cpu().numpy(), _BOUNDS[: start.shape[1]] * len(start)
    options = {"maxiter": _STEPS, "ftol": 1e-5}
    best = minimize(loss, first, jac=True, method="L-BFGS-B", bounds=bounds, options=options)
    return start.new_tensor(best.x).view_as(start)
