"""The DUPLE paper's empirical claims, and three questions of our own."""

from itertools import product

import pandas as pd

from duple_lite.experiments.claims import duple_cases as cases
from duple_lite.experiments.claims.duple_cases import AGREEMENT, Rankings
from duple_lite.experiments.claims.rules import OURS, Claim, Verdict
from duple_lite.experiments.duple_tables import NEAR
from duple_lite.experiments.records import Record

RECIPES = ("uniform", "in-batch")
"""The recipes that are tuned. The printed settings are not, and so they get no verdict."""

CLAIMS: dict[str, Claim[Rankings]] = {
    "figures": Claim(
        "DUPLE scores what Table 3 prints",
        "Table 3",
        f"All four of DUPLE's means must be within {NEAR:g} points of the paper's, and a metric "
        "counts against the claim only if its whole interval is further off. The users are the "
        "paper's own, so only the seeds vary.",
        cases.figures_recur,
    ),
    "best": Claim(
        "DUPLE beats its baselines",
        "Section 4.3, observation 1",
        "DUPLE must be ahead of BPR, AMR, AMCF and NARRE. DVMF and ex-DVMF are left out, as their "
        "network is our guess.",
        cases.beat(["duple"], cases.BASELINES),
    ),
    "attributes": Claim(
        "Attributes help",
        "Section 4.3, observation 2",
        "A model must be ahead of the same model without attributes. The paper compares two groups "
        "of methods, but those differ in much else. The pairs that count, once they are run, are "
        "AMR, NARRE, DUPLE and EASE, each against its plain form, and ex-DVMF against DVMF, which "
        "share one guessed network.",
        cases.attributes_help,
    ),
    "sparse": Claim(
        "Attributes help more on Amazon than on MovieLens",
        "Section 4.3, observation 2",
        "For an Amazon set and a MovieLens set, the gain from attributes must be larger on the "
        "first. It is averaged over the pairs of models that were run on both.",
        cases.gain_is_larger_on_amazon,
    ),
    "amr": Claim(
        "AMR beats BPR",
        "Section 4.3, observation 3",
        "AMR must be ahead of BPR.",
        cases.beat(["amr"], ["bpr"]),
    ),
    "dvmf": Claim(
        "DVMF beats BPR and AMR",
        "Section 4.3, observation 3",
        "We found no code for DVMF, and had to guess its network. A result would be about our "
        "guess.",
    ),
    "amcf": Claim(
        "AMCF beats BPR",
        "Section 4.3, observation 4",
        "AMCF must be ahead of BPR.",
        cases.beat(["amcf"], ["bpr"]),
    ),
    "amcf-last": Claim(
        "AMCF is the worst method with attributes",
        "Section 4.3, observation 4",
        "NARRE and DUPLE must both be ahead of AMCF. The paper's third rival, ex-DVMF, is left "
        "out, as its network is our guess.",
        cases.beat(["narre", "duple"], ["amcf"]),
    ),
    "loss": Claim(
        "The ranking loss improves DVMF and NARRE",
        "Section 4.3, the list of baselines",
        "Each would have to beat itself as trained with its own authors' loss, and the library "
        "has only the versions that rank.",
    ),
    "variants": Claim(
        "DUPLE beats both of its variants",
        "Section 4.4, observation 1",
        "DUPLE must be ahead of DUPLE-diag and of DUPLE-iden.",
        cases.beat(["duple"], ["duple-diag", "duple-iden"]),
    ),
    "iden-last": Claim(
        "DUPLE-iden is the worst of the three",
        "Section 4.4, observation 2",
        "DUPLE and DUPLE-diag must both be ahead of DUPLE-iden.",
        cases.beat(["duple", "duple-diag"], ["duple-iden"]),
    ),
    "iden-level": Claim(
        "DUPLE-iden is level with the average baseline",
        "Section 4.4, observation 2",
        f"DUPLE-iden must be within {NEAR:g} points of the mean of BPR, AMR, AMCF and NARRE.",
        cases.iden_is_comparable,
    ),
    "diag": Claim(
        "DUPLE beats DUPLE-diag",
        "Section 4.4, observation 3",
        "DUPLE must be ahead of DUPLE-diag, everywhere but on Phones, which the paper excepts.",
        cases.beat(["duple"], ["duple-diag"], lambda data: not cases.is_phones(data)),
    ),
    "phones": Claim(
        "On Phones, DUPLE-diag beats DUPLE",
        "Section 4.4, observation 4",
        "DUPLE-diag must be ahead of DUPLE.",
        cases.beat(["duple-diag"], ["duple"], cases.is_phones),
    ),
    "relations": Claim(
        "DUPLE learns how preferences relate",
        "Section 4.5",
        "What a model has learned about a user should survive a new seed. So for one random user, "
        f"the entries of Figure 4's matrix must correlate above {AGREEMENT} between every two "
        "seeds. The range shown runs from the lowest correlation to the highest. To pass would be "
        "necessary for the claim, but not enough.",
        cases.relations_recur,
    ),
    "profiles": Claim(
        "A profile matches its user's taste",
        "Section 4.6.1, observation 1",
        "The profile must hold a larger share of the held-out item's attributes than one list of "
        "the most liked attributes does, the same for everybody. Each seed has an interval over "
        "its users, and the range shown holds them all.",
        cases.profiles_are_personal,
    ),
    "coverage": Claim(
        "Most recommendations get a reason",
        "Section 4.6.1, observation 2",
        "More than 50% of the top-ten items must come with a reason.",
        cases.most_have_a_reason,
    ),
    "unexplained": Claim(
        "A recommendation without a reason can still be right",
        "Section 4.6.1, observation 3",
        "A top-ten item without a reason must be the held-out like more often than a random item "
        "is. The range shown holds both the exact binomial interval and that over the seeds.",
        cases.unexplained_can_be_right,
    ),
    "survey": Claim(
        "88% of people find the reasons reasonable",
        "Section 4.6.2",
        "People would have to judge the reasons, as the paper's 126 volunteers did.",
    ),
    "popularity": Claim(
        "DUPLE beats popularity",
        OURS,
        "DUPLE must be ahead of ranking the items by their number of likes.",
        cases.beat(["duple"], ["popularity"]),
    ),
    "ease-plain": Claim(
        "DUPLE beats plain EASE",
        OURS,
        "DUPLE must be ahead of EASE as published, a linear model that sees only the likes.",
        cases.beat(["duple"], ["ease-plain"]),
    ),
    "ease": Claim(
        "DUPLE beats EASE with attributes",
        OURS,
        "DUPLE must be ahead of EASE with a row added for each attribute.",
        cases.beat(["duple"], ["ease"]),
    ),
}
_JUDGED_ONCE = {"attributes", "sparse", "amr", "dvmf", "amcf", "loss", "iden-level", "survey"}
"""The claims whose cases are the same whichever form of DUPLE is meant."""


def verdicts(
    records: list[Record], paper: pd.DataFrame, candidates: str = "sampled"
) -> list[Verdict]:
    """Every claim under each recipe, and then those about DUPLE again for ``duple-covariance``.

    ``paper`` is the published tables. The paper's test draws its ``candidates`` uniformly, and
    "sampled_popular" or "full" shows what another choice would have given.
    """
    rows = []
    for model in ("duple", "duple-covariance"):
        found = {recipe: Rankings(records, paper, recipe, model, candidates) for recipe in RECIPES}
        rows += [
            Verdict(model, key, recipe, claim, claim.findings(found[recipe]))
            for (key, claim), recipe in product(CLAIMS.items(), RECIPES)
            if model == "duple" or key not in _JUDGED_ONCE
        ]
    return rows
