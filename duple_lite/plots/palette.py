"""Each model's name, colour and marker, which are the same in every figure of the book."""

from typing import Any

# Mostly from Okabe and Ito's palette and Tol's muted one, both made for colour-blind readers.
BLUE, ORANGE, GREEN, RED = "#0072B2", "#E69F00", "#009E73", "#D55E00"
PINK, SKY, GREY, INK = "#CC79A7", "#56B4E9", "#8C8C8C", "#222222"
INDIGO, WINE, OLIVE, TEAL = "#332288", "#882255", "#999933", "#7FCDBB"
SAND, PURPLE, FOREST, BROWN = "#DDCC77", "#7B4FE0", "#1B4D1B", "#8C510A"

# A ranking and a rating model may look alike, as they never share a figure.
_MODELS = {
    "duple": ("DUPLE", BLUE, "o"),
    "duple-covariance": ("DUPLE-covariance", INDIGO, "D"),
    "duple-diag": ("DUPLE-diag", SKY, "s"),
    "duple-iden": ("DUPLE-iden", TEAL, "^"),
    "duple-plain": ("DUPLE without attributes", "#B1CFF1", "1"),
    "duple-plus": ("DUPLE-plus", INK, "*"),
    "bpr": ("BPR", ORANGE, "v"),
    "amr": ("AMR", WINE, "P"),
    "amr-plain": ("AMR without attributes", "#863F80", "2"),
    "dvmf": ("DVMF", PINK, "<"),
    "ex-dvmf": ("ex-DVMF", PURPLE, ">"),
    "amcf": ("AMCF", OLIVE, "p"),
    "narre": ("NARRE", BROWN, "h"),
    "narre-plain": ("NARRE without attributes", "#A07947", "3"),
    "popularity": ("Popularity", GREY, "X"),
    "trending": ("Trending", "#B8336A", "4"),
    "content": ("Content", SAND, "H"),
    "ease": ("EASE with attributes", GREEN, "d"),
    "ease-plain": ("Plain EASE", FOREST, "8"),
    "recf": ("RECF", BLUE, "o"),
    "svd": ("SVD", WINE, "v"),
    "csvd": ("CSVD", ORANGE, "s"),
    "csvd-binary": ("CSVD+Binary", SKY, "^"),
    "csvd-tfidf": ("CSVD+TFIDF", FOREST, "D"),
    "recf-plus": ("RECF-plus", INK, "P"),
    "bias": ("Biases", GREY, "X"),
}
NAMES = {model: row[0] for model, row in _MODELS.items()}
"""What prose, tables and figures call each model: its name in the papers, where it has one."""
COLOURS = {model: row[1] for model, row in _MODELS.items()}
"""One colour a model."""
MARKERS = {model: row[2] for model, row in _MODELS.items()}
"""One marker a model, so that nothing depends on colour alone."""


def name(model: str) -> str:
    """A model's name for a reader: ``ex-dvmf`` is ex-DVMF. Any other text is left as it is."""
    return NAMES.get(model, model)


def look(model: str) -> dict[str, Any]:
    """A model's ``color``, ``marker`` and ``label``, as in ``axes.plot(x, y, **look("bpr"))``.

    A model that the book does not know, such as a reader's own, is drawn with red dots.
    """
    return {
        "color": COLOURS.get(model, RED),
        "marker": MARKERS.get(model, "o"),
        "label": name(model),
    }
