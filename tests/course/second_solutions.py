"""A second right answer to every task, by another method and in another form than the key's.

They return lists, tensors, frames and single precision. Some warn, and some change arguments that
their task does not protect. Each has the name of its task.
"""

import heapq
import math
from collections import Counter
from statistics import NormalDist

import numpy as np
import pandas as pd
import scipy.linalg
import sklearn.metrics
import torch
from scipy import special, stats


def top_k(scores, known, k):
    return [
        heapq.nlargest(k, np.flatnonzero(~mask).tolist(), key=row.tolist().__getitem__)
        for row, mask in zip(scores, known, strict=True)
    ]


def ndcg(hits, relevant):
    k, missed = hits.shape[1], relevant - hits.sum(1)
    truth = np.c_[hits, np.arange(k) < missed[:, None]]
    return tuple(sklearn.metrics.ndcg_score([row], [-np.arange(2 * k)], k=k) for row in truth)


def average_precision(hits, relevant):
    ranks = [np.flatnonzero(row) + 1 for row in hits]
    return pd.Series(
        sum(found / rank for found, rank in enumerate(each, 1)) / min(n, hits.shape[1])
        for each, n in zip(ranks, relevant, strict=True)
    )


def gradients(f_u, f_i, f_j, b_i, b_j, beta):
    leaves = [torch.tensor(part).float().requires_grad_() for part in (f_u, f_i, f_j, b_i, b_j)]
    u, i, j, b_i, b_j = leaves
    fit = torch.nn.functional.softplus((u * j).sum(1) + b_j - (u * i).sum(1) - b_i).sum()
    loss = fit + beta / 2 * torch.stack([u, i, j]).square().sum()
    return list(torch.autograd.grad(loss, leaves[:4], create_graph=True))


def descend(table, rows, gradient, rate):
    gradient *= -rate
    torch.from_numpy(table).index_add_(0, torch.from_numpy(rows), torch.from_numpy(gradient))
    return table


def effective_catalogue(lists):
    counts = Counter(item for row in lists.tolist() for item in row)
    return [counts.total() ** 2 / sum(count**2 for count in counts.values())]


def measure(points, rank):
    mean = points.mean(0)
    points -= mean
    values, vectors = np.linalg.eigh((points.T @ points).numpy() / len(points))
    factor = -vectors[:, -rank:] * np.sqrt(values[-rank:].clip(min=0))
    return [mean.tolist(), factor.astype(np.float32)]


def log_density(points, mean, factor, floors):
    points -= mean
    offsets, thin = points.numpy() / floors.sqrt().numpy(), (factor.T / floors.sqrt()).T.numpy()
    axes, sizes, _ = np.linalg.svd(thin, full_matrices=False)
    distance = (offsets**2).sum(1) - (offsets @ axes) ** 2 @ (sizes**2 / (1 + sizes**2))
    volume = np.log1p(sizes**2).sum() + np.log(2 * np.pi * floors.numpy()).sum()
    return (-(distance + volume) / 2).tolist()


def condition(W, mean, factor, floor, a):
    spread, centre = (W @ factor).float(), (W @ mean).float()
    row = torch.einsum("ar,r->a", spread, spread[a]) + floor * (torch.arange(len(W)) == a)
    return centre.add(row, alpha=float((1 - centre[a]) / row[a])).requires_grad_()


def contrast(W, mean, factor, floor, a):
    spread, centre = (W @ factor).numpy(), (W @ mean).numpy()
    variances = (spread**2).sum(1) + floor
    shared = spread @ spread[a] + floor * (np.arange(len(W)) == a)
    gaps = (centre[a] - centre) / np.sqrt(variances[a] + variances - 2 * shared)  # warns at b = a
    return [0.5 if b == a else NormalDist().cdf(gap) for b, gap in enumerate(gaps)]


def loss(general, specific, blend):
    general += math.log(blend)
    specific += math.log(1 - blend)
    both = np.stack([general.float(), specific.float()])
    return float(np.mean(special.logsumexp(both, (0, 2)) - special.logsumexp(both[..., 0], 0)))


def depth(preference, has):
    places = stats.rankdata(-preference.numpy())
    return [min(places[row], default=0.0) for row in has.numpy()]


def predict(U, B, V, users, items):
    parts = (torch.tensor(part, dtype=torch.float32) for part in (U[users], B, V[items]))
    return torch.einsum("pi,ij,pj->p", *parts)


def objective(v, A_R, r, A_L, labels, W, c, lambda_L, lambda_C, theta):
    terms = [(1, A_R, r), (lambda_L, A_L, labels), (theta, np.eye(len(v)), 0 * v)]
    terms += [] if c is None else [(lambda_C, W.T, c)]
    return torch.tensor([sum(w * math.dist(A @ v, target) ** 2 / 2 for w, A, target in terms)])


def best_row(A_R, r, A_L, labels, W, c, lambda_L, lambda_C, theta):
    A_L *= lambda_L**0.5
    rows, targets = [*A_R, *A_L], [*r, *labels * lambda_L**0.5]
    if c is not None:
        rows, targets = [*rows, *W.T * lambda_C**0.5], [*targets, *c * lambda_C**0.5]
    left, sizes, right = np.linalg.svd(np.array(rows), full_matrices=False)
    return list((targets @ left * sizes / (sizes**2 + theta) @ right).astype(np.float32))


def diagonal_bridge(U, V, B_R, B_L, W):
    U, V, B_R, B_L, W = (torch.tensor(part).float() for part in (U, V, B_R, B_L, W))
    Q = torch.linalg.eigh(B_R.T @ B_R).eigenvectors.flip(1)
    P = torch.nn.functional.normalize(B_R @ Q, dim=0)
    return [U @ P, V @ Q, P.T @ B_R @ Q, P.T @ B_L @ Q, Q.T @ W]


def visible_traits(U, V, B_R, B_L, W):
    values, axes = scipy.linalg.eig(W @ W.T)
    axes = -axes[:, np.argsort(-values.real)].astype(complex)
    return (part.tolist() for part in (U, V @ axes, B_R @ axes, B_L @ axes, axes.T @ W))


def misplace(C, z):
    described = np.flatnonzero(z).tolist()
    giver = dict(zip(described[1:] + described[:1], described, strict=True))
    return pd.DataFrame([C[giver.get(item, item)] for item in range(len(C))])


def hit_bounds(scores, k):
    scores[:, 1:].sort(axis=1)
    own, bar = scores[:, 0], scores[:, -k]
    return [(own >= bar).astype(int).tolist(), torch.tensor(own > bar)]


def choose(validation, test):
    totals = [sum(row) for row in validation.tolist()]
    chosen, means = totals.index(max(totals)), torch.tensor(test).float().mean(1)
    return torch.tensor(chosen), [int(hit) for hit in test[chosen]], (means - means[chosen]).max()


def exact_test(first, second):
    counts = Counter(zip(first.tolist(), second.tolist(), strict=True))
    wins, tosses = counts[True, False], counts[True, False] + counts[False, True]
    lopsided = [x for x in range(tosses + 1) if abs(2 * x - tosses) >= abs(2 * wins - tosses)]
    return np.float32(sum(math.comb(tosses, x) for x in lopsided) / 2**tosses)


def holm(p):
    highest = 0
    for done, place in enumerate(sorted(range(len(p)), key=p.__getitem__)):
        p[place] = highest = min(1, max(highest, (len(p) - done) * p[place]))
    return p.tolist()


def false_discovery(p):
    scaled = pd.Series(p).sort_values() * len(p) / np.arange(1, len(p) + 1)
    return scaled[::-1].cummin().sort_index()


def verdict(low, high, worthwhile):
    return np.array(["fails", "undecided", "holds"])[np.sum(np.array([low, high]) >= worthwhile)]
