"""The cases of RECF's claims: which runs each one compares, and how."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from duple_lite import plots
from duple_lite.experiments.claims.evidence import Evidence, Term, from_tables, weighted_sum
from duple_lite.experiments.claims.rules import Case, Comparison
from duple_lite.experiments.records import Record

BASELINES = ("svd", "csvd", "csvd-binary", "csvd-tfidf")
DOUBAN = "douban-book"
MARGIN = 0.01
"""Two errors are level if they are this close."""
MEASURES = {"MAE": "mae", "RMSE": "rmse"}

Cases = Iterator[Case]


class Errors(Evidence):
    """The runs of one recipe. Every comparison is of both MAE and RMSE, which must agree."""

    def __init__(self, records: list[Record], recipe: str) -> None:
        super().__init__("recf", records, recipe)

    def densities(self, data: str) -> list[float]:
        """A data set's densities, the highest first."""
        return sorted({run.density for run in self.planned[data] if run.density}, reverse=True)

    def at_each_density(
        self, compare: Callable[[str, float], Sequence[Comparison]], only: str | None = None
    ) -> Cases:
        """A case for each density of each data set, or of ``only`` one."""
        for data in self.data:
            for density in self.densities(data) if only in (None, data) else []:
                yield Case((data,), compare(data, density), f"density {100 * density:g}%")

    def lead(self, data: str, density: float, a: str, b: str) -> Comparison:
        """By how much one method's errors are below another's."""
        terms = [(-1, self.runs(data, a, density)), (1, self.runs(data, b, density))]
        return weighted_sum(f"{_name(a)} over {_name(b)}", MEASURES, terms)

    def rise(self, data: str, method: str, weight: float = 1) -> list[Term]:
        """The errors at the lowest density less those at the highest."""
        highest, *_, lowest = (self.runs(data, method, each) for each in self.densities(data))
        return [(weight, lowest), (-weight, highest)]


def _name(method: str) -> str:
    model, _, control = method.partition(" ")
    return f"{control} descriptions" if control else plots.name(model)


def beats(method: str, *others: str, only: str | None = None) -> Callable[[Errors], Cases]:
    """At each density, a method has lower errors than each of the others."""
    return lambda found: found.at_each_density(
        lambda data, density: [found.lead(data, density, method, each) for each in others], only
    )


def errors_rise(found: Errors) -> Cases:
    """Each method does worse at the lowest density than at the highest."""
    for data in found.data:
        for method in (*BASELINES, "recf"):
            rise = weighted_sum("The rise in error", MEASURES, found.rise(data, method))
            yield Case((data,), [rise], _name(method))


def descriptions_help(found: Errors) -> Cases:
    """Each method with descriptions beats both of those without. On Douban only RECF counts."""
    for data in found.data:
        for method in ["recf"] if data == DOUBAN else ["csvd-binary", "csvd-tfidf", "recf"]:
            for case in beats(method, "svd", "csvd", only=data)(found):
                yield replace(case, detail=f"{case.detail}, {_name(method)}")


def tfidf_is_level(found: Errors) -> Cases:
    """On Douban, CSVD+TFIDF is within the margin of CSVD."""

    def compare(data: str, density: float) -> list[Comparison]:
        gap = found.lead(data, density, "csvd-tfidf", "csvd")
        return [replace(gap, claimed=(-MARGIN, MARGIN))]

    return found.at_each_density(compare, DOUBAN)


def lead_grows(found: Errors) -> Cases:
    """Each baseline's errors rise by more than RECF's."""
    for data in found.data:
        for other in BASELINES:
            terms = found.rise(data, other) + found.rise(data, "recf", -1)
            growth = weighted_sum("The growth of RECF's lead", MEASURES, terms)
            yield Case((data,), [growth], _name(other))


def second_phase_helps(found: Errors) -> Cases:
    """The errors fall from the end of one phase to the end of the next."""

    def compare(data: str, density: float) -> list[Comparison]:
        name, runs = "The second phase over the first", found.runs(data, "recf", density)
        curves = [run["curve"] for run in runs]
        if not curves or not all({1, 2} <= set(curve["phase"]) for curve in curves):
            return [Comparison(name)]
        falls = {
            label: np.array([[_fall(curve["phase"], curve[f"test/{m}"])] for curve in curves])
            for label, m in MEASURES.items()
        }
        return [from_tables(name, falls)]

    return found.at_each_density(compare)


def _fall(phases: list[int], errors: list[float]) -> float:
    last = dict(zip(phases, errors, strict=True))
    return last[1] - last[2]


def gain_is_meaning(found: Errors) -> Cases:
    """RECF beats CSVD, and each control's errors lie beyond the point halfway between the two."""

    def compare(data: str, density: float) -> list[Comparison]:
        halfway = [(-0.5, found.runs(data, method, density)) for method in ("recf", "csvd")]
        controls = [
            weighted_sum(
                f"Loss with {control} descriptions, beyond half the gain",
                MEASURES,
                [(1, found.runs(data, f"recf {control}", density)), *halfway],
            )
            for control in ("shuffled", "constant")
        ]
        return [found.lead(data, density, "recf", "csvd"), *controls]

    return found.at_each_density(compare)
