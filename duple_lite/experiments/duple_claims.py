"""The DUPLE paper's empirical claims, each judged from the recorded runs by a stated rule.

A claim is split into cases, mostly one a data set. A paired t test over the users supports a case,
contradicts it or leaves it open, and the same bar as for RECF turns the tally into a verdict.
"""

from itertools import product

import pandas as pd

from duple_lite.experiments import duple_cases as cases
from duple_lite.experiments import duple_tables, grids
from duple_lite.experiments.duple_cases import AGREEMENT, Evidence
from duple_lite.experiments.duple_tables import NEAR, RECIPES
from duple_lite.experiments.records import Record
from duple_lite.experiments.verdict import BAR, CANNOT_BE_TESTED, Claim, Verdict, judge

_EACH, _OURS = "On each data set", "Not in the paper"
CLAIMS: dict[str, Claim[Evidence]] = {
    "figures": Claim(
        "DUPLE scores what Table 3 prints",
        "Table 3",
        f"On each of the paper's own data sets, all four of DUPLE's means are within {NEAR:g} "
        "points of the paper's. A metric whose whole interval is further off contradicts it.",
        cases.figures_recur,
    ),
    "best": Claim(
        "DUPLE beats all six baselines",
        "Section 4.3, observation 1",
        f"{_EACH}, DUPLE's NDCG@10 is above that of every baseline.",
        cases.beat(["duple"], grids.BASELINES),
    ),
    "dual": Claim(
        "Methods with a specific preference beat those without",
        "Section 4.3, observation 2",
        f"{_EACH}, the mean NDCG@10 of ex-DVMF, AMCF, NARRE and DUPLE is above that of BPR, AMR "
        "and DVMF.",
        cases.dual_beats_single,
    ),
    "sparse": Claim(
        "That gain is larger on Amazon than on MovieLens",
        "Section 4.3, observation 2",
        "For each pair of an Amazon and a MovieLens set, the gain in points is larger on the "
        "first. Their users differ, so the test is Welch's and not a paired one.",
        cases.gain_is_larger_on_amazon,
    ),
    "amr": Claim(
        "AMR beats BPR",
        "Section 4.3, observation 3",
        f"{_EACH}, AMR's NDCG@10 is above BPR's.",
        cases.beat(["amr"], ["bpr"]),
    ),
    "dvmf": Claim(
        "DVMF beats BPR and AMR",
        "Section 4.3, observation 3",
        f"{_EACH}, DVMF's NDCG@10 is above that of both.",
        cases.beat(["dvmf"], ["bpr", "amr"]),
    ),
    "amcf": Claim(
        "AMCF beats BPR",
        "Section 4.3, observation 4",
        f"{_EACH}, AMCF's NDCG@10 is above BPR's.",
        cases.beat(["amcf"], ["bpr"]),
    ),
    "amcf-last": Claim(
        "AMCF is the worst method with a specific preference",
        "Section 4.3, observation 4",
        f"{_EACH}, ex-DVMF, NARRE and DUPLE all have a higher NDCG@10 than AMCF.",
        cases.beat(["ex-dvmf", "narre", "duple"], ["amcf"]),
    ),
    "loss": Claim(
        "The ranking loss improves DVMF and NARRE",
        "Section 4.3, the list of baselines",
        "Each would have to beat itself as trained with its own authors' loss.",
        "not run: the library has only their ranking versions",
    ),
    "variants": Claim(
        "DUPLE beats both of its variants",
        "Section 4.4, observation 1",
        f"{_EACH}, DUPLE's NDCG@10 is above that of DUPLE-diag and DUPLE-iden.",
        cases.beat(["duple"], ["duple-diag", "duple-iden"]),
    ),
    "iden-last": Claim(
        "DUPLE-iden is the worst of the three",
        "Section 4.4, observation 2",
        f"{_EACH}, DUPLE and DUPLE-diag both have a higher NDCG@10 than DUPLE-iden.",
        cases.beat(["duple", "duple-diag"], ["duple-iden"]),
    ),
    "iden-level": Claim(
        "DUPLE-iden is comparable with the average baseline",
        "Section 4.4, observation 2",
        f"{_EACH}, the interval of its NDCG@10 less the six baselines' mean lies within "
        f"±{NEAR:g} points.",
        cases.iden_is_comparable,
    ),
    "diag": Claim(
        "DUPLE beats DUPLE-diag",
        "Section 4.4, observation 3",
        f"{_EACH} but Phones, which the paper excepts, DUPLE's NDCG@10 is above DUPLE-diag's.",
        cases.beat(["duple"], ["duple-diag"], lambda data: not cases.is_phones(data)),
    ),
    "phones": Claim(
        "On Phones, DUPLE-diag beats DUPLE",
        "Section 4.4, observation 4",
        "On Phones, DUPLE-diag's NDCG@10 is above DUPLE's.",
        cases.beat(["duple-diag"], ["duple"], cases.is_phones),
    ),
    "relations": Claim(
        "The matrix captures how a user's preferences relate",
        "Section 4.5",
        f"{_EACH}, the entries of Figure 4's matrix, for one random user, correlate above "
        f"{AGREEMENT} between every two seeds. If all the correlations are lower, that contradicts "
        "it. Passing would be necessary for the claim, but not enough.",
        cases.relations_recur,
    ),
    "profiles": Claim(
        "A profile is in line with what its user likes",
        "Section 4.6.1, observation 1",
        f"{_EACH} and with every seed, the profile holds more of the held-out item's attributes "
        "than one list of the most liked attributes, the same for everybody, does.",
        cases.profiles_are_personal,
    ),
    "coverage": Claim(
        "DUPLE attaches a reason to what it recommends",
        "Section 4.6.1, observation 2",
        f"{_EACH}, the interval over the seeds of the share of top-ten items with a reason lies "
        "above one half.",
        cases.most_have_a_reason,
    ),
    "unexplained": Claim(
        "A recommendation without a reason can still be right",
        "Section 4.6.1, observation 3",
        f"{_EACH}, a top-ten item without a reason is the held-out like more often than a random "
        "item is. The interval is the exact binomial one, over such items of all the seeds.",
        cases.unexplained_can_be_right,
    ),
    "survey": Claim(
        "88% of people find the reasons reasonable",
        "Section 4.6.2",
        "People would have to judge the reasons, as the paper's 126 volunteers did.",
        "not run: it needs people",
    ),
    "popularity": Claim(
        "DUPLE beats popularity",
        _OURS,
        f"{_EACH}, DUPLE's NDCG@10 is above that of ranking by the number of likes.",
        cases.beat(["duple"], ["popularity"]),
    ),
    "ease-plain": Claim(
        "DUPLE beats plain EASE",
        _OURS,
        f"{_EACH}, DUPLE's NDCG@10 is above that of EASE as published, which sees only the likes.",
        cases.beat(["duple"], ["ease-plain"]),
    ),
    "ease": Claim(
        "DUPLE beats EASE with attributes",
        _OURS,
        f"{_EACH}, DUPLE's NDCG@10 is above that of EASE with a row added for each attribute.",
        cases.beat(["duple"], ["ease"]),
    ),
}


def verdicts(records: list[Record], paper: pd.DataFrame) -> list[Verdict]:
    """Every claim under each recipe, from ``Results.of("duple")`` and the published tables."""
    evidence, rows = {recipe: Evidence(records, paper, recipe) for recipe in RECIPES}, []
    for claim, recipe in product(CLAIMS.values(), RECIPES):
        rule, verdict, tally = _judge(claim, evidence[recipe])
        named = ("DUPLE", claim.claim, claim.where_in_paper)
        rows.append(Verdict(*named, rule, recipe, verdict, tally, "12_duple_results"))
    return rows


def _judge(claim: Claim[Evidence], found: Evidence) -> tuple[str, str, str]:
    """The whole rule, the verdict, and the tally in words."""
    if isinstance(claim.cases, str):
        return claim.test, CANNOT_BE_TESTED, claim.cases
    outcomes = claim.outcomes(found)
    verdict, tally = judge(outcomes)
    used = {name for case in outcomes.dropna().index for name in case.split()}
    if used:
        stand_ins = sum(map(duple_tables.is_stand_in, used))
        tally += f"; rests on {len(used)} data set{'s' * (len(used) > 1)}"
        tally += f" ({stand_ins} stand-in{'s' * (stand_ins > 1)})" if stand_ins else ""
    return f"{claim.test} {BAR}", verdict, tally
