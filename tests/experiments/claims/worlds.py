"""Made-up records of worlds in which the right verdict on each claim is known."""

import math
from itertools import product

import numpy as np

from duple_lite.experiments import duple_tables, grids
from duple_lite.experiments.records import pack
from tools import ROOT

PUBLISHED = ROOT / "data" / "published"
PAPER = duple_tables.published(PUBLISHED)

# Each model's lead in NDCG@10, in a world where every claim is true.
LEADS = {"ease-plain": 0, "popularity": 0, "duple-plain": 0, "narre-plain": 0, "ease": 1, "bpr": 1}
LEADS |= {"amr-plain": 2, "amr": 3, "dvmf": 3, "amcf": 4, "ex-dvmf": 5, "narre": 6}
LEADS |= {"duple-iden": 4, "duple-diag": 7, "duple": 8}
# Users differ by far more than models do, so only a paired test can tell models apart.
USERS = np.linspace(0, 0.8, 20)
OWN = ("ml-small", "amazon-men")

# How fast each method's error grows with sparsity, in a world where every claim is true.
SLOPES = {"svd": 0.5, "csvd": 0.4, "csvd-binary": 0.3, "csvd-tfidf": 0.3, "recf": 0.1, "bias": 0.2}
SLOPES |= {"recf shuffled": 0.39, "recf constant": 0.39, "phase 1": 0.15}
ON_DOUBAN = {"csvd-binary": 0.45, "csvd-tfidf": 0.4}


def rankings(
    leads=None, data=OWN, *, amazon=1.5, offset=0, coverage=0.8, recall=0.1, hits=9, stable=True
):
    """Runs of the uniform recipe. A lead may be a list, whose entries the seeds take in turn."""
    records, noise = [], np.random.default_rng(0)
    for name in data:
        own = LEADS | (leads or {})
        figures = PAPER.loc[name, "duple"] if name in PAPER.index else PAPER.iloc[0]
        for model, seed in product(own, _planned("duple", name, "seed")):
            each = np.atleast_1d(own[model])
            lead = each[seed % len(each)] * (amazon if "amazon" in name else 1) / 100
            explanations = {
                "coverage": coverage + seed / 100,
                "hits": {"explained": [50, 800], "unexplained": [hits, 200]},
                "recall_per_user": {"learned": pack(USERS + recall), "global": pack(USERS)},
                "relations": {
                    "upper_triangle": np.arange(45.0) if stable else noise.normal(size=45)
                },
            }
            records.append(
                {"data": name, "model": model, "recipe": "uniform", "seed": seed}
                | {"changes": {}, "density": None, "counts": {"items": 100}}
                | {"metrics": {"sampled": ((figures + offset + seed / 100) / 100).to_dict()}}
                | {"per_user": {"sampled": pack(USERS + lead + noise.normal(0, 1e-3, len(USERS)))}}
                | {"explanations": explanations}
            )
    return records


def ratings(slopes=None, data="ml-small"):
    """Runs of the literal recipe, with the bias model as its reference."""
    records, noise = [], np.random.default_rng(0)
    own = SLOPES | (ON_DOUBAN if data == "douban-book" else {}) | (slopes or {})
    methods = [method for method in own if method != "phase 1"]
    for method, density, seed in product(
        methods, _planned("recf", data, "density"), _planned("recf", data, "seed")
    ):
        # Splits differ by more than methods do, so only a paired test can tell methods apart.
        first, last = (
            5 + seed + own[name] * -math.log10(density) + noise.normal(0, 1e-4)
            for name in ("phase 1", method)
        )
        followed = np.array([9, first, 9, last])
        curve = {"loss": [4, 3, 2, 1], "phase": [1, 1, 2, 2]}
        model, _, control = method.partition(" ")
        records.append(
            {"data": data, "model": model, "seed": seed, "density": density}
            | {"recipe": "reference" if model == "bias" else "literal"}
            | {"changes": {"control": control} if control else {}}
            | {"metrics": {"mae": last - 1, "rmse": last}}
            | {"curve": curve | {"test/mae": followed - 1, "test/rmse": followed}}
        )
    return records


def by_key(verdicts, model, recipe):
    return {v.key: v for v in verdicts if (v.model, v.recipe) == (model, recipe)}


def _planned(target, data, part):
    return sorted({getattr(run, part) for run in grids.declared(target, data)})
