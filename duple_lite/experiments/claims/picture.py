"""The main verdicts as one chart."""

from collections.abc import Sequence

import matplotlib.pyplot as plt
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from duple_lite import plots
from duple_lite.errors import InputError
from duple_lite.experiments.claims.rules import (
    DECIDED,
    DOES_NOT_HOLD,
    HOLDS,
    INCONCLUSIVE,
    NOT_RUN,
    Verdict,
)

SUBJECTS = {
    "duple": "DUPLE, as its code builds it",
    "duple-covariance": "DUPLE, as its equations read",
    "recf": "RECF, as we reconstruct it",
}
CENTRAL = {
    "duple": ("figures", "best", "variants", "attributes", "relations"),
    "duple-covariance": ("figures", "best"),
    "recf": ("descriptions", "best", "meaning"),
}
"""The claims on which each paper's case rests."""
RECIPES = {
    "uniform": "paper's training",
    "in-batch": "code's training",
    "literal": "literal reading",
    "repaired": "with repairs",
}
"""Each recipe's name for a reader who has not met the word."""
MARKS = {
    HOLDS: ("✔", plots.BLUE, "white"),
    DOES_NOT_HOLD: ("✘", plots.RED, "white"),
    INCONCLUSIVE: ("?", plots.SAND, plots.INK),
    NOT_RUN: ("–", "#E5E5E5", plots.INK),
}
"""Each verdict's sign, the colour behind it, and its own."""

# In inches. The chart is narrow, so that a phone shrinks its type very little.
_WIDTH, _COLUMNS = 4.7, (3.62, 4.33)
_ROW, _HEADING, _LEGEND = 0.29, 0.46, 0.42


def chart(verdicts: Sequence[Verdict], *models: str) -> Figure:
    """A row for each central claim, and a mark for each recipe.

    Name some of the ``models`` in ``SUBJECTS`` for a shorter chart, such as one for a slide.
    """
    groups = _central(verdicts, models)
    height = sum(_HEADING + _ROW * len(rows) for rows in groups.values()) + _LEGEND
    figure = plt.figure(figsize=(_WIDTH, height), layout="none")
    axes = figure.add_axes((0, 0, 1, 1), xlim=(0, _WIDTH), ylim=(height, 0))
    axes.set_axis_off()
    y, shown = 0.0, set(DECIDED)
    for model, rows in groups.items():
        y += _HEADING
        axes.text(0.02, y - 0.05, SUBJECTS[model], size=11.5, weight="bold", va="bottom")
        for x, verdict in zip(_COLUMNS, rows[0], strict=True):
            heading = RECIPES[verdict.recipe].replace(" ", "\n")
            axes.text(x, y - 0.03, heading, size=10, ha="center", va="bottom", linespacing=1.1)
        axes.axhline(y, color=plots.INK, linewidth=0.8)
        for row in rows:
            axes.text(0.02, y + _ROW / 2, row[0].claim.text, size=11, va="center_baseline")
            for x, verdict in zip(_COLUMNS, row, strict=True):
                _mark(axes, x, y + _ROW / 2, verdict.verdict)
                shown.add(verdict.verdict)
            y += _ROW
            axes.axhline(y, color="#E5E5E5", linewidth=0.6)
    for x, word in zip((0.13, 0.98, 2.45, 3.85), MARKS, strict=True):
        if word in shown:
            _mark(axes, x, y + 0.25, word)
            axes.text(x + 0.17, y + 0.25, word, size=10.5, va="center_baseline")
    return figure


def _central(verdicts: Sequence[Verdict], models: Sequence[str]) -> dict[str, list[list[Verdict]]]:
    """For each model, a row for each central claim, which holds its verdict under each recipe."""
    judged = list(dict.fromkeys(verdict.model for verdict in verdicts))
    if unknown := [model for model in models if model not in judged]:
        raise InputError(f"No verdict is on {unknown[0]!r}. Choose from: {', '.join(judged)}.")
    return {
        model: [[v for v in verdicts if (v.model, v.key) == (model, key)] for key in CENTRAL[model]]
        for model in models or judged
    }


def _mark(axes: Axes, x: float, y: float, verdict: str) -> None:
    sign, ground, ink = MARKS[verdict]
    axes.plot(x, y, "o", color=ground, markersize=16, markeredgewidth=0)
    axes.text(x, y, sign, color=ink, size=11, weight="bold", ha="center", va="center_baseline")
