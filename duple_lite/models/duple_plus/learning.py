"""Fitting ``duple-plus``: it hides some of its own likes, and learns the blends that find them."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
import torch
from torch import Tensor

from duple_lite.data import recency
from duple_lite.data.dataset import Likes
from duple_lite.data.split import HeldOut, hide, hold_out_validation
from duple_lite.models.duple_plus import phrases, timeline
from duple_lite.models.duple_plus.blend import blended, learn_blend
from duple_lite.models.duple_plus.space import as_columns
from duple_lite.settings import HORIZONS

if TYPE_CHECKING:
    from duple_lite.models.duple_plus.model import DuplePlus

USUAL: dict[str, list[tuple[float, ...]]] = {
    "any": [(0, 0), (0, -0.6), (-0.7, 0.4), (-1.2, 0.4)],
    "next": [(w, 0, 0) for w in (-0.7, -1.2, -1.2, -1.2, -0.3, -1, 0.7, -1)],
    "later": [(w, 0, 0.3) for w in (0.2, -0.7, -1.2, -1.2, -0.9, -1.2, -0.2, 0.3)],
}
"""The blends that learning is drawn toward. The first fails on dense data if it is used as is."""
WINDOW = 0.1
"""The share of the log, at its end, that is hidden to learn what comes later."""
_RIVALS = 200
_ROUNDS = 3
_ENOUGH_PEOPLE = 300
_MOST_SCORES = 10**8

type Holdout = tuple[Likes, HeldOut]


def solving(network: DuplePlus, likes: Likes) -> Iterator[str]:
    """Fit the model, and name each step as it begins."""
    settings, random = network.settings, np.random.default_rng(network.seed)
    yield "reading the texts"
    found = phrases.extract_phrases(phrases.item_texts(likes), join=settings.phrases)
    dropped = found.matrix > found.matrix
    dropped = dropped if settings.chance_words else phrases.by_chance(found, likes)
    network.set_attributes(replace(found, matrix=found.matrix > dropped), np.diff(dropped.indptr))
    network.specific.solve(settings.specific_ridge, random)

    asked = (likes.horizon or "auto") if settings.horizon == "auto" else settings.horizon
    likes = replace(likes, times=None if asked == "any" else recency.moments(likes.times))
    horizons, windows, blends = ["any"], [], {}
    if likes.times is not None:
        windows = list(_windows(likes))
        network.keep_times(likes.times, timeline.best_half_life(windows), asked)
        blends = {name: torch.tensor(USUAL[name]) for name in ("later", "next")}
        horizons = [network.horizon] if likes.horizon else list(HORIZONS)  # a test asks for one
    # A very large catalogue gets fewer cases, since each one scores all of it.
    wanted = min(settings.holdout, max(_ENOUGH_PEOPLE, _MOST_SCORES // network.n_items))
    network.asked_about = wanted / 2
    for horizon in horizons if wanted else []:
        yield f"weighing the terms for {horizon} likes"
        holdouts = iter(windows) if horizon == "later" else _single_likes(likes, horizon, random)
        if (blend := _learn(network, horizon, holdouts, wanted, likes, random)) is not None:
            blends[horizon] = blend
    for horizon, blend in blends.items():
        network.blend_of(horizon).copy_(blend)
    yield "solving"
    network.asked_about = np.inf
    _solve_general(network, likes, random)


def _single_likes(likes: Likes, horizon: str, random: np.random.Generator) -> Iterator[Holdout]:
    """One like of each user, several times over: a random one, or each from the last backwards."""
    for _ in range(_ROUNDS):
        rest, held = hold_out_validation(likes, int(random.integers(2**31)), horizon == "next")
        yield (rest if horizon == "next" else replace(rest, times=None)), held
        likes = rest if horizon == "next" else likes


def _windows(likes: Likes) -> Iterator[Holdout]:
    """The end of the log, and the windows before it until enough users have come back in one."""
    people = 0
    for _ in range(_ROUNDS):
        assert likes.times is not None
        cut = min(np.quantile(likes.times, 1 - WINDOW), likes.times.max() - 1)
        likes, held = hide(likes, likes.times > cut, (0, 0))
        if not likes.matrix.nnz or people >= _ENOUGH_PEOPLE:
            return
        known = (likes.matrix.sum(axis=1)[held.users] > 0) & _is_liked(likes)[held.items]
        held = replace(held, users=held.users[known], items=held.items[known], times=None)
        people += len(held.people)
        yield likes, held


def _learn(
    network: DuplePlus,
    horizon: str,
    holdouts: Iterator[Holdout],
    wanted: int,
    whole: Likes,
    random: np.random.Generator,
) -> Tensor | None:
    """This horizon's blend, learned on up to ``wanted`` hidden likes, if there are any."""
    cases: list[tuple[Tensor, Tensor, Tensor]] = []
    rivals = min(_RIVALS, math.ceil(_is_liked(whole).sum() / 2))
    for rest, held in holdouts:
        # A user with many hidden likes says less with each, as it is in their NDCG.
        weights = np.bincount(held.owners)[held.owners] ** -0.5
        few = np.argsort(random.random(len(weights)) / weights)[:wanted]
        if not len(chosen := np.sort(few)):
            continue
        _solve_general(network, rest, random)
        some = replace(held, users=held.users[chosen], items=held.items[chosen])
        # An item that nobody likes could not have been hidden, so it is no rival.
        can_rival = _is_liked(rest if horizon == "later" else whole)
        cases += _cases(network.at(horizon), some, can_rival, rivals)
        if not (wanted := wanted - len(chosen)):
            break
    if not sum(len(each) for *_, each in cases):
        return None
    terms, traits, shares = (torch.cat(x, -2) for x in zip(*cases, strict=True))
    return learn_blend(terms, traits, terms.new_tensor(USUAL[horizon]), shares[:, 0])


def _cases(
    network: DuplePlus, held: HeldOut, can_rival: np.ndarray, count: int
) -> Iterator[tuple[Tensor, Tensor, Tensor]]:
    """The scaled terms and the traits of each hidden item and its best rivals, and its weight.

    A hidden item that is behind all its rivals is too far from the top ten to learn from.
    """
    owners, hidden, weights, barred = (
        torch.tensor(x, device=network.device)
        for x in (held.owners, held.items, np.bincount(held.owners) ** -0.5, ~can_rival)
    )
    blend, first = network.weights(), 0
    for some in network.batches(network.histories[held.people]):
        people = slice(first, first := first + some.shape[0])
        pairs = slice(*held.owners.searchsorted([people.start, people.stop]))
        terms, scales = network.terms(some)
        scores, rows = blended(terms, scales, blend), owners[pairs] - people.start
        own = scores[rows, hidden[pairs]]
        scores[(as_columns(held.known[held.people[people]], scores).T > 0) | barred] = -torch.inf
        rivals = scores.topk(count)
        last = rivals.values[rows, -1]
        (near,) = ((own > last) & last.isfinite()).nonzero(as_tuple=True)
        rows = rows[near, None]
        items = torch.cat([hidden[pairs][near, None], rivals.indices[rows[:, 0]]], 1)
        scaled = terms[:, items, rows] / scales[:, 0, rows]
        yield scaled, network.traits[:, items], weights[people][rows].to(scaled.dtype)


def _solve_general(network: DuplePlus, likes: Likes, random: np.random.Generator) -> None:
    network.set_likes(likes.matrix, likes.times)
    ridge = network.settings.general_ridge * max(likes.matrix.nnz, 1) ** 0.5
    network.general.solve(ridge, random)


def _is_liked(likes: Likes) -> np.ndarray:
    return likes.matrix.sum(axis=0) > 0
