"""The RECF paper's empirical claims, and two questions of our own."""

from itertools import product

from duple_lite.experiments.claims import recf_cases as cases
from duple_lite.experiments.claims.recf_cases import DOUBAN, MARGIN, Errors
from duple_lite.experiments.claims.rules import OURS, Claim, Verdict
from duple_lite.experiments.records import Record

RECIPES = ("literal", "repaired")
_FIGURES = "Figures 2 and 3"

CLAIMS: dict[str, Claim[Errors]] = {
    "density": Claim(
        "Errors rise as ratings get sparser",
        _FIGURES,
        "A method's errors must be higher at the lowest density than at the highest.",
        cases.errors_rise,
    ),
    "descriptions": Claim(
        "Adding descriptions lowers the error",
        _FIGURES,
        "CSVD+Binary, CSVD+TFIDF and RECF must each be ahead of both SVD and CSVD. On Douban only "
        "RECF counts, as the paper excepts the other two.",
        cases.descriptions_help,
    ),
    "tfidf": Claim(
        "On Douban, CSVD+TFIDF is level with CSVD",
        _FIGURES,
        f"Their errors must be within {MARGIN} stars of each other.",
        cases.tfidf_is_level,
    ),
    "binary": Claim(
        "On Douban, CSVD+Binary is worse than CSVD",
        _FIGURES,
        "CSVD must be ahead of CSVD+Binary.",
        cases.beats("csvd", "csvd-binary", only=DOUBAN),
    ),
    "best": Claim(
        "RECF beats its baselines",
        _FIGURES,
        "RECF must be ahead of SVD, CSVD, CSVD+Binary and CSVD+TFIDF.",
        cases.beats("recf", *cases.BASELINES),
    ),
    "sparser": Claim(
        "RECF's lead grows as ratings get sparser",
        _FIGURES,
        "From the highest density to the lowest, RECF's errors must rise less than a baseline's.",
        cases.lead_grows,
    ),
    "phase": Claim(
        "The second phase improves on the first",
        "Figures 4 and 5",
        "The errors must be lower at the end of the second phase than at the end of the first.",
        cases.second_phase_helps,
    ),
    "meaning": Claim(
        "The gain comes from what the words say",
        f"The discussion of {_FIGURES}",
        "RECF must be ahead of CSVD, and must lose more than half of that gain when its "
        "descriptions are shuffled among the items, and again when they are all made the same. "
        "These two controls are ours.",
        cases.gain_is_meaning,
    ),
    "shuffled": Claim(
        "True descriptions beat shuffled ones",
        OURS,
        "RECF must be ahead of itself with shuffled descriptions, by however little.",
        cases.beats("recf", "recf shuffled"),
    ),
    "bias": Claim(
        "RECF beats user and item biases",
        OURS,
        "RECF must be ahead of a model with just one number for each user and each item.",
        cases.beats("recf", "bias"),
    ),
}


def verdicts(records: list[Record]) -> list[Verdict]:
    """Every claim under each recipe, from the records of ``Results.of("recf")``."""
    found = {recipe: Errors(records, recipe) for recipe in RECIPES}
    return [
        Verdict("recf", key, recipe, claim, claim.findings(found[recipe]))
        for (key, claim), recipe in product(CLAIMS.items(), RECIPES)
    ]
