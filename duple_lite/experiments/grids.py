"""What ``duple-lite reproduce`` runs: every grid, declared here and nowhere else."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

from duple_lite.errors import InputError
from duple_lite.experiments import full_search
from duple_lite.experiments.records import Run
from duple_lite.models import model_class
from duple_lite.models.recf import LITERAL

Changes = dict[str, Any]


def combinations(**values: tuple[Any, ...]) -> list[Changes]:
    """Every way to pick one value of each setting."""
    return [dict(zip(values, picked, strict=True)) for picked in product(*values.values())]


# DUPLE's tables. The data sets are listed cheapest first.
RANKING_DATA = (
    "amazon-men-5core",
    "ml-small",
    "amazon-women-5core",
    "amazon-phones-5core",
    "ml-1m",
)
FULL_RANKING_DATA = ("amazon-men", "amazon-phones", "amazon-women", "ml-10m")
SEEDS = (0, 1, 2)
BASELINES = ("bpr", "amr", "dvmf", "ex-dvmf", "amcf", "narre")
VARIANTS = ("duple-iden", "duple-diag", "duple")
REFERENCES = ("popularity", "content", "ease-plain", "ease")
WITHOUT_ATTRIBUTES = ("amr-plain", "narre-plain", "duple-plain")

SEARCHED: tuple[tuple[str, str], ...] = ()
"""The pairs of a task, "ranking" or "rating", and a data set, whose full search is complete.

For these, the targets ``duple`` and ``recf`` are the full search. For the rest they are the small
grid, which is declared below.
"""

RECIPES: dict[str, Changes] = {
    "uniform": {"negatives": "uniform"},
    "in-batch": {"negatives": "in-batch"},
    "printed": {"negatives": "uniform", "learning_rate": 1e-4, "batch_size": 256},
    "reference": {},
    "literal": LITERAL,
    "repaired": {},
}

_RATES = (1e-3, 5e-3)
_PENALTIES = combinations(learning_rate=(5e-3,), penalty=(0.001, 0.01, 0.03, 0.1))
TRIALS: dict[str, list[Changes]] = {
    **dict.fromkeys(VARIANTS, combinations(learning_rate=_RATES, penalty=(0, 0.01))),
    **dict.fromkeys(["bpr", "narre"], _PENALTIES),
    "amr": combinations(penalty=(0.01, 0.05), radius=(0.1, 1)),
    **dict.fromkeys(
        ["dvmf", "ex-dvmf"],
        combinations(learning_rate=(5e-3,), penalty=(0.001, 0.01), divergence_weight=(1e-4, 1e-3)),
    ),
    "amcf": combinations(penalty=(0.01, 0.05), attribute_weight=(0.05, 0.5)),
    "ease-plain": combinations(ridge=(20, 100, 500, 2500)),
    "ease": combinations(ridge=(100, 500), attribute_weight=(1, 3)),
}
"""Each method's settings to try. The best on the first seed's validation split serves all seeds."""

TUNED_ON = {"ml-1m": "ml-small"}
"""Data whose trained models take the settings chosen on another."""
LIMITS: dict[str, Changes] = {
    **{data: {"epochs": 100, "patience": 10} for data in RANKING_DATA[1:4]},
    "ml-1m": {"epochs": 15, "patience": 5},
    **{data: {"epochs": 10_000} for data in FULL_RANKING_DATA},
}
"""Where the cap on epochs, or the patience, is not the default."""
PLATEAUS = dict.fromkeys(product(["ml-small", "amazon-phones-5core"], ["dvmf", "ex-dvmf"]), 30)
"""A longer patience in the tables, where validation can rest for ten epochs and then rise again."""

RANKS = (2, 4, 8, 16, 32)
DIAGNOSTIC_EPOCHS = {"ml-small": 50, "ml-1m": 10}
OPTIMISERS: dict[str, Changes] = {
    "code": {"learning_rate": 5e-4, "batch_size": 512},
    "paper": {"learning_rate": 1e-4, "batch_size": 256},
}

# RECF's figures.
RATING_DATA = ("douban-book", "ml-small", "ml-1m")
SPLITS = (0, 1, 2, 3, 4)
METHODS = ("svd", "csvd", "csvd-binary", "csvd-tfidf", "recf")


def densities(data: str) -> tuple[float, ...]:
    """The densities of RECF's figures, the highest first.

    On Douban the paper's go up to 1.4%, but our copy holds too few ratings for any above 0.29%.
    """
    if data == "douban-book":
        return (0.0029, 0.0021, 0.001, 0.0005)
    return (0.0016, 0.0008, 0.0004, 0.0002)


def is_searched(data: str, task: str = "ranking") -> bool:
    """Whether the book shows the full search for this data set, and not the small grid."""
    return (task, data) in SEARCHED


def seeds(data: str) -> tuple[int, ...]:
    """The seeds of a data set's cells in DUPLE's tables."""
    return tuple(full_search.seeds(data)) if is_searched(data) else SEEDS


def limits(run: Run) -> Changes:
    """The settings that decide when a run ends, where they are not its model's defaults."""
    kind = model_class(run.model)
    if run.searched:
        return full_search.limits(kind, run.data, searching=run.study == "search")
    if not hasattr(kind.defaults, "patience"):
        return {}
    longer = PLATEAUS.get((run.data, run.model)) if run.study == "table" else None
    return LIMITS.get(run.data, {}) | ({"patience": longer} if longer else {})


def trials_for(run: Run) -> list[Run]:
    """The runs whose best settings ``run`` takes: none if it is not tuned."""
    if run.searched:
        untuned = run.recipe in full_search.UNTUNED or not model_class(run.model).space
        return [] if untuned or run.study == "search" else [replace(run, study="search", seed=0)]
    if run.study not in ("table", "sweep"):
        return []
    data = run.data if run.recipe == "reference" else TUNED_ON.get(run.data, run.data)
    recipe = "uniform" if run.recipe == "in-batch" else run.recipe
    return [Run("trial", data, run.model, recipe, 0, c) for c in TRIALS.get(run.model, [])]


def plan(run: Run) -> dict[str, Any] | None:
    """What a search's record must say about its trials and its space. Other runs have no plan."""
    if run.study != "search":
        return None
    space = full_search.space(model_class(run.model), run.data)
    return {"trials": full_search.trials(run.data), "space": {k: str(space[k]) for k in space}}


def _searched_tables(data: str) -> Iterator[Run]:
    trained = (*BASELINES, *VARIANTS, "duple-covariance", *WITHOUT_ATTRIBUTES)
    cells = [
        *product(REFERENCES, ["reference"]),
        *product(trained, ["uniform", "in-batch"]),
        ("duple-covariance", "printed"),
    ]
    for cell, seed in product(cells, full_search.seeds(data)):
        yield Run("table", data, *cell, seed, searched=True)


def _tables(data: str) -> Iterator[Run]:
    return _searched_tables(data) if is_searched(data) else _small_tables(data)


def _small_tables(data: str) -> Iterator[Run]:
    cells = [
        *product(REFERENCES, ["reference"]),
        *product(BASELINES + VARIANTS, ["uniform", "in-batch"]),
        ("duple-covariance", "printed"),
    ]
    return (Run("table", data, *cell, seed) for cell in cells for seed in SEEDS)


def _sweeps(data: str) -> Iterator[Run]:
    for recipe, rank, seed in product(["uniform", "in-batch"], RANKS, SEEDS):
        yield Run("sweep", data, "duple", recipe, seed, {"rank": rank})


def _diagnostic(data: str) -> Iterator[Run]:
    epochs = DIAGNOSTIC_EPOCHS.get(data, 50)
    for model, recipe, optimiser in product(
        ["duple", "duple-covariance"], ["uniform", "in-batch"], OPTIMISERS.values()
    ):
        changes = {**optimiser, "epochs": epochs, "patience": epochs}
        yield Run("diagnostic", data, model, recipe, SEEDS[0], changes)


def _figures(data: str) -> Iterator[Run]:
    return _searched_figures(data) if is_searched(data, "rating") else _small_figures(data)


def _searched_figures(data: str) -> Iterator[Run]:
    return (replace(run, searched=True) for run in _small_figures(data))


def _fewer_labels(data: str) -> Iterator[Run]:
    highest, *_, lowest = densities(data)
    for share, run in product(full_search.LABEL_SHARES, _searched_figures(data)):
        if run.density in (highest, lowest) and run.recipe != "literal":
            yield replace(run, study="labels", labels=share)


def _small_figures(data: str) -> Iterator[Run]:
    recipes = ["literal", "repaired"]
    controls = combinations(control=("shuffled", "constant"))
    cells: list[tuple[str, str, Changes]] = [
        *product(METHODS, recipes, [{}]),
        *product(["recf"], recipes, controls),
        *product(["bias", "recf-plus"], ["reference"], [{}]),
        ("recf-plus", "reference", controls[0]),
    ]
    for density in densities(data):
        for (model, recipe, changes), seed in product(cells, SPLITS):
            yield Run("figure", data, model, recipe, seed, changes, density)


def _quick(data: str) -> Iterator[Run]:
    yield Run("quick", data, "duple", "uniform", changes={"epochs": 2})
    yield Run("quick", data, "ease", "reference")
    yield Run("quick", data, "csvd-tfidf", "repaired", density=0.0016)


@dataclass(frozen=True)
class Target:
    """A grid, and the data sets that it is run on unless others are named."""

    description: str
    grid: Callable[[str], Iterator[Run]]
    data: tuple[str, ...]


_OWN_FIRST = ("ml-small", "ml-1m", "amazon-men-5core", "amazon-women-5core", "amazon-phones-5core")
TARGETS = {
    "quick": Target("three runs of a few seconds", _quick, ("ml-small-2016",)),
    "recf": Target("RECF's Figures 2 to 5", _figures, RATING_DATA),
    "duple": Target("DUPLE's Tables 3 and 4 and Figures 3 to 5", _tables, RANKING_DATA),
    "duple-sweeps": Target("DUPLE at each D′", _sweeps, RANKING_DATA[:2]),
    "duple-diagnostic": Target("test figures along training", _diagnostic, (*DIAGNOSTIC_EPOCHS,)),
    "recf-full": Target("recf on MovieLens 10M", _figures, ("ml-10m",)),
    "duple-full": Target("duple on the paper's four largest sets", _tables, FULL_RANKING_DATA),
    "duple-search": Target("duple, under the full search", _searched_tables, _OWN_FIRST),
    "recf-search": Target("recf, under the full search", _searched_figures, RATING_DATA),
    "recf-labels": Target("recf-search with fewer labels", _fewer_labels, RATING_DATA),
}
ALL = ("quick", "recf", "duple", "duple-sweeps", "duple-diagnostic")
"""The targets whose records are complete, and which the book shows."""


def declared(
    target: str, data: str | None = None, model: str | None = None, recipe: str | None = None
) -> list[Run]:
    """A target's runs. ``data`` replaces its data sets; ``all`` keeps the targets that list it."""
    if target not in (names := [*TARGETS, "all"]):
        raise InputError(f"There is no target named {target!r}. Choose from: {', '.join(names)}.")
    if target == "all":
        pairs = [(TARGETS[t], d) for t in ALL for d in TARGETS[t].data if data in (None, d)]
    else:
        pairs = [(TARGETS[target], d) for d in ([data] if data else TARGETS[target].data)]
    runs = [run for chosen, name in pairs for run in chosen.grid(name)]
    if not runs:
        raise InputError(f"No target in all uses {data}. Name a target, such as duple or recf.")
    for what, wanted in [("model", model), ("recipe", recipe)]:
        known = dict.fromkeys(getattr(run, what) for run in runs)
        if wanted is not None and wanted not in known:
            raise InputError(f"These runs have no {what} {wanted!r}, only: {', '.join(known)}.")
        runs = [run for run in runs if wanted in (None, getattr(run, what))]
    return runs
