"""What a trained DUPLE's explanations are worth, measured without asking anyone."""

from typing import Any

import numpy as np
import pandas as pd
import torch

from duple_lite.evaluation.reports import Report
from duple_lite.experiments.records import pack
from duple_lite.recommender import PROFILE_SIZE

FIGURE_ATTRIBUTES, COMMON_ATTRIBUTES, COMPARED_USERS, HISTORY = 20, 100, 50, 6


@torch.no_grad()
def describe(report: Report) -> dict[str, Any]:
    """Coverage, hits by reason, the profiles' recall, and what Figures 4 and 5 draw.

    The users and attributes that are shown are drawn with a fixed seed, so all runs share them.
    """
    model, random = report.model, np.random.default_rng(0)
    users = model.likes.users[random.permutation(len(model.likes.users))]
    table = model.recommend(users)
    return {
        "coverage": float((table["because"] != "").mean()),
        "hits": _hits(report, table),
        **_profiles(report),
        "relations": _relations(report, users[:COMPARED_USERS], random),
        "examples": _examples(report, table[table["rank"] == 1], random),
    }


def _hits(report: Report, table: pd.DataFrame) -> dict[str, list[int]]:
    """How many recommendations are their user's test item, and of how many, by reason or none."""
    likes, test = report.split.train, report.split.test
    hidden = pd.Series(likes.items.index[test.items], likes.users[test.users])
    is_hit, has_reason = table["item"] == table["user"].map(hidden), table["because"] != ""
    parts = {"explained": is_hit[has_reason], "unexplained": is_hit[~has_reason]}
    return {name: [int(part.sum()), len(part)] for name, part in parts.items()}


def _profiles(report: Report) -> dict[str, Any]:
    """The share of the held-out item's attributes that three kinds of profile hold."""
    likes, test, network = report.split.train, report.split.test, report.model.network
    has = likes.attributes.matrix.astype(np.float32)
    described = has[test.items].sum(axis=1) > 0
    users, held = test.users[described], has[test.items[described]].toarray()
    own, everyone = (likes.matrix[users] @ has).toarray(), likes.matrix.sum(axis=0) @ has
    learned = network.specific_mean(torch.as_tensor(users, device=network.device))  # type: ignore[operator]
    scores = {
        "learned": learned.cpu().numpy(),
        "own": own + everyone / (1 + everyone.max()),  # ties go to the commoner attribute
        "global": np.broadcast_to(everyone, own.shape),
    }
    size = min(PROFILE_SIZE, has.shape[1])
    best = {name: np.argpartition(-s, size - 1)[:, :size] for name, s in scores.items()}
    recall = {
        name: np.take_along_axis(held, chosen, 1).sum(1) / held.sum(1)
        for name, chosen in best.items()
    }
    shares = pd.Series(likes.attributes.names[best["learned"].ravel()]).value_counts() / len(users)
    return {
        "recall": {name: float(values.mean()) for name, values in recall.items()},
        "recall_per_user": {name: pack(values) for name, values in recall.items()},
        "commonest_in_profiles": shares.head(PROFILE_SIZE).to_dict(),
    }


def _relations(report: Report, users: pd.Index, random: np.random.Generator) -> dict[str, Any]:
    """One user's matrix for some common attributes, and its likeness to other users'."""
    attributes = report.model.likes.attributes
    common = np.argsort(-attributes.matrix.sum(axis=0), kind="stable")[:COMMON_ATTRIBUTES]
    names = sorted(attributes.names[random.permutation(common)[:FIGURE_ATTRIBUTES]])
    matrices = [report.model.relations(user, names) for user in users]
    pairs = np.array([m.to_numpy()[np.triu_indices(len(names), 1)] for m in matrices])
    return {
        "user": users[0],
        "attributes": names,
        "matrix": matrices[0].attrs["matrix"],
        "upper_triangle": pairs[0].astype(float).round(3).tolist(),
        "correlation_with_other_users": float(np.corrcoef(pairs)[0, 1:].mean()),
    }


def _examples(
    report: Report, firsts: pd.DataFrame, random: np.random.Generator
) -> list[dict[str, Any]]:
    """The first user whose best item has a reason, and the first whose best item has none."""
    model, examples = report.model, []
    for row in firsts.groupby(firsts["because"] == "").head(1).itertuples():
        liked = model.likes.matrix[[model.likes.users.get_loc(row.user)]].indices
        examples.append(
            {
                "user": row.user,
                "history": list(
                    model.likes.items["title"].iloc[random.permutation(liked)[:HISTORY]]
                ),
                "profile": list(model.profile(row.user).index),
                "title": row.title,
                "because": row.because,
            }
        )
    return examples
