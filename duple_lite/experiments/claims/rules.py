"""How intervals become a verdict. The chapter Verdicts gives these rules in words.

A claim has cases, such as one data set, and a case has comparisons, such as one baseline. The
rules are the same for every claim. They must not be changed in view of the results that they give.
"""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from duple_lite.data.named import DATASETS
from duple_lite.evaluation.statistics import Difference

NOT_RUN = "not run"
CONTRADICTS, OPEN, SUPPORTS = OUTCOMES = ("contradicts", "left open", "supports")
"""What a comparison or a case can say of a claim, from the least favourable to the most."""
HOLDS, DOES_NOT_HOLD, INCONCLUSIVE = DECIDED = ("holds", "does not hold", "inconclusive")
CANNOT_BE_TESTED = "cannot be tested"
VERDICTS = (*DECIDED, NOT_RUN, CANNOT_BE_TESTED)

USERS_AND_SEEDS, SEEDS_ALONE = "users and seeds", "seeds alone"
OURS = "Not in the paper"

Estimate = Callable[[int], Difference]
"""Gives a mean and its interval, corrected for this many comparisons."""


@dataclass(frozen=True)
class Reading:
    """A comparison's interval for each measure, and what they say of the claim."""

    name: str
    intervals: dict[str, Difference]
    covers: str
    outcome: str
    margin: float
    """How far the least favourable mean lies inside the claimed range."""


@dataclass(frozen=True)
class Comparison:
    """A quantity, such as one method's lead over another, and where the claim says that it lies."""

    name: str
    estimates: Mapping[str, Estimate] = field(default_factory=dict)
    """One for each measure, all of which must agree. There are none if it was not run."""
    covers: str = USERS_AND_SEEDS
    claimed: tuple[float, float] = (0, math.inf)
    mean_suffices: bool = False
    """Whether a mean inside the claimed range supports the claim, however wide its interval."""

    def read(self, among: int) -> Reading:
        """Its outcome, as one of ``among`` comparisons."""
        intervals = {measure: estimate(among) for measure, estimate in self.estimates.items()}
        found, (least, most) = intervals.values(), self.claimed
        margin = min(min(each.mean - least, most - each.mean) for each in found)
        if all(least < each.low and each.high < most for each in found):
            outcome = SUPPORTS
        elif all(each.high < least or most < each.low for each in found):
            outcome = CONTRADICTS
        else:
            outcome = SUPPORTS if self.mean_suffices and margin >= 0 else OPEN
        return Reading(self.name, intervals, self.covers, outcome, margin)


@dataclass(frozen=True)
class Case:
    """One place where a claim can be tried."""

    data: tuple[str, ...]
    comparisons: Sequence[Comparison]
    detail: str = ""
    """What tells it from the other cases on the same data, such as a density."""

    @property
    def stand_in(self) -> bool:
        """Whether it rests on any data that is not the paper's own."""
        return any(DATASETS[name].stand_in for name in self.data)

    @property
    def was_run(self) -> bool:
        """Whether the records hold all that it needs."""
        return all(comparison.estimates for comparison in self.comparisons)


@dataclass(frozen=True)
class Finding:
    """A case with its comparisons read. It has no readings if it was not run."""

    case: Case
    readings: list[Reading]

    @property
    def weakest(self) -> Reading:
        """The comparison that is least favourable to the claim, and so decides the case."""
        return min(self.readings, key=lambda each: (OUTCOMES.index(each.outcome), each.margin))

    @property
    def outcome(self) -> str:
        """One of ``OUTCOMES``, or ``NOT_RUN``."""
        return self.weakest.outcome if self.readings else NOT_RUN


@dataclass(frozen=True)
class Tally:
    """How many cases had each outcome, of those that were run."""

    supporting: int
    left_open: int
    contradicting: int

    @classmethod
    def of(cls, findings: Iterable[Finding]) -> "Tally":
        counts = Counter(finding.outcome for finding in findings)
        return cls(counts[SUPPORTS], counts[OPEN], counts[CONTRADICTS])

    @property
    def run(self) -> int:
        """How many cases were run."""
        return self.supporting + self.left_open + self.contradicting

    @property
    def verdict(self) -> str:
        """A quarter against a claim is enough to reject it, and a majority is needed to keep it."""
        if not self.run:
            return NOT_RUN
        if self.contradicting >= self.run / 4:
            return DOES_NOT_HOLD
        return HOLDS if self.supporting > self.run / 2 else INCONCLUSIVE


@dataclass(frozen=True)
class Claim[Found]:
    """A claim, what each of its cases must show, and the code that lists those cases."""

    text: str
    where: str
    """Its place in the paper, or ``OURS``."""
    test: str
    """What a case must show, or why the claim cannot be tested."""
    cases: Callable[[Found], Iterable[Case]] | None = None

    def findings(self, found: Found) -> list[Finding]:
        """Every case, with the paper's own data and the stand-ins each corrected by themselves.

        More runs on the stand-ins therefore never widen an interval that decides a verdict.
        """
        cases = list(self.cases(found)) if self.cases else []
        among: Counter[bool] = Counter()
        for case in cases:
            among[case.stand_in] += len(case.comparisons) * case.was_run
        return [
            Finding(
                case, [each.read(among[case.stand_in]) for each in case.comparisons if case.was_run]
            )
            for case in cases
        ]


@dataclass(frozen=True)
class Verdict:
    """One claim, judged for one model under one recipe."""

    model: str
    """``duple``, ``duple-covariance`` or ``recf``."""
    key: str
    """The claim's name among its paper's ``CLAIMS``."""
    recipe: str
    claim: Claim
    findings: list[Finding]

    @property
    def own(self) -> Tally:
        """The cases on the paper's own data."""
        return Tally.of(each for each in self.findings if not each.case.stand_in)

    @property
    def stand_ins(self) -> Tally:
        """The cases on the stand-ins, which are reported and decide nothing."""
        return Tally.of(each for each in self.findings if each.case.stand_in)

    @property
    def verdict(self) -> str:
        """One of ``VERDICTS``."""
        return self.own.verdict if self.claim.cases else CANNOT_BE_TESTED
