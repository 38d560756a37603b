"""The verdicts as the chapter shows them: a table, and the evidence that each entry links to."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from html import escape
from itertools import groupby

from duple_lite.data.named import DATASETS
from duple_lite.experiments import showing
from duple_lite.experiments.claims.picture import MARKS, RECIPES, SUBJECTS
from duple_lite.experiments.claims.rules import (
    CONTRADICTS,
    DOES_NOT_HOLD,
    HOLDS,
    INCONCLUSIVE,
    NOT_RUN,
    OPEN,
    OURS,
    SEEDS_ALONE,
    SUPPORTS,
    Finding,
    Tally,
    Verdict,
)
from duple_lite.experiments.showing import Html

_LIKE = {SUPPORTS: HOLDS, CONTRADICTS: DOES_NOT_HOLD, OPEN: INCONCLUSIVE}
"""The verdict whose mark each outcome borrows."""
_DIGITS = {"MAE": 4, "RMSE": 4, "correlation": 2}
_SECTIONS = {
    "12_duple_results": {
        "against-the-baselines-table-3": ["figures"],
        "does-duple-lead": ["best", "popularity", "ease-plain", "ease"],
        "do-attributes-help": ["attributes", "sparse"],
        "how-do-the-baselines-compare": ["amr", "amcf", "amcf-last"],
        "against-its-variants-table-4": ["variants", "iden-last", "iden-level", "diag", "phones"],
        "relations-between-preferences-figure-4": ["relations"],
        "does-a-profile-describe-its-user": ["profiles"],
        "does-every-recommendation-have-a-reason": ["coverage", "unexplained"],
    },
    "13_recf_results": {
        "error-against-density-figures-2-and-3": ["density"],
        "does-recf-beat-csvd": ["descriptions", "tfidf", "binary"],
        "is-recf-the-best-of-the-five": ["best", "sparser"],
        "is-it-the-meaning": ["meaning", "shuffled"],
        "against-a-simple-reference": ["bias"],
        "convergence-figures-4-and-5": ["phase"],
    },
}
"""The section of the book that draws the runs behind each claim."""
_NARROW = 22
_MARK = (
    "display: inline-block; width: 1.3em; line-height: 1.3em; border-radius: 50%; "
    "text-align: center; font-weight: bold; print-color-adjust: exact"
)

Row = Sequence[Verdict]
"""One claim's verdicts on one model, a recipe each."""


def anchor(verdict: Verdict) -> str:
    """The id of a verdict's evidence on the page, such as ``duple-best-uniform``."""
    return f"{verdict.model}-{verdict.key}-{verdict.recipe}"


def every_claim(verdicts: Sequence[Verdict]) -> Html:
    """A table for each model, in which every verdict links to its ``evidence``."""
    parts = []
    for model, subject in SUBJECTS.items():
        rows = _rows(verdicts, model)
        lines = [[_claim(row[0]), *map(_link, row)] for row in rows]
        parts.append(
            _table([subject, *_recipes(rows[0])], lines)
            if rows
            else f"<p><b>{subject}:</b> {NOT_RUN} with tuning, so there is no verdict.</p>"
        )
    return Html("".join(parts))


def evidence(verdicts: Sequence[Verdict], model: str) -> str:
    """Markdown with a fold for each claim about a model: its test, its tallies and its cases."""
    return "\n\n".join(map(_evidence, _rows(verdicts, model))) or "Not run with tuning."


def _rows(verdicts: Sequence[Verdict], model: str) -> list[Row]:
    """A model's claims, or none if not one of their cases was run."""
    own = [verdict for verdict in verdicts if verdict.model == model]
    if not any(finding.readings for verdict in own for finding in verdict.findings):
        return []
    return [list(row) for _, row in groupby(own, lambda verdict: verdict.key)]


def _evidence(row: Row) -> str:
    """A fold, which a browser opens when a link leads into it. Blank lines let Markdown work."""
    claim = row[0].claim
    targets = "".join(f'<div id="{anchor(v)}" style="scroll-margin-top: 8em"></div>' for v in row)
    text = f"*{claim.where}.* {claim.test}"
    if claim.cases:
        text += f" [See the results.]({_section(row[0])})\n\n{_tallies(row)}{_cases(row)}"
    else:
        text += f" So this claim **{row[0].verdict}**."
    return f"<details><summary>{escape(claim.text)}</summary>{targets}\n\n{text}\n\n</details>"


def _tallies(row: Row) -> str:
    lines = [
        ["Verdict", *(f"<b>{_marked(verdict.verdict)}</b>" for verdict in row)],
        ["The paper's data", *(_tally(verdict.own) for verdict in row)],
    ]
    if any(finding.case.stand_in for finding in row[0].findings):
        lines.append(["Stand-ins", *(_tally(verdict.stand_ins) for verdict in row)])
    return _table(["", *_recipes(row)], lines, _NARROW)


def _section(verdict: Verdict) -> str:
    chapter = "13_recf_results" if verdict.model == "recf" else "12_duple_results"
    [section] = (name for name, keys in _SECTIONS[chapter].items() if verdict.key in keys)
    return f"{chapter}.ipynb#{section}"


def _cases(row: Row) -> str:
    """The deciding comparison of each case that was run, and a line on those that were not."""
    cases = list(zip(*(verdict.findings for verdict in row), strict=True))
    run = [each for each in cases if any(finding.readings for finding in each)]
    run.sort(key=lambda each: each[0].case.stand_in)
    names = {reading.name for each in run for finding in each for reading in finding.readings}
    lines = [[_place(each[0]), *(_finding(f, len(names) > 1) for f in each)] for each in run]
    lead = f"<p>{escape(*names)}, case by case:</p>" if len(names) == 1 else ""
    notes = " ".join(_notes([each[0] for each in cases], [f for each in run for f in each]))
    return (
        lead
        + (_table(["Case", *_recipes(row)], lines, _NARROW) if run else "")
        + f"<p>{escape(notes)}</p>"
    )


def _notes(planned: list[Finding], run: list[Finding]) -> Iterator[str]:
    readings = [reading for finding in run for reading in finding.readings]
    if any(reading.covers == SEEDS_ALONE for reading in readings):
        every = all(reading.covers == SEEDS_ALONE for reading in readings)
        yield f"{'These' if every else 'Some of these'} ranges cover the {SEEDS_ALONE}."
    data = _absent(planned, run, lambda finding: finding.case.data)
    if own := [name for name in data if not DATASETS[name].stand_in]:
        yield f"Not run on {showing.places(own)}."
    if others := [name for name in data if name not in own]:
        yield f"There is no figure for {showing.places(others)}."
    near = [finding for finding in planned if not set(finding.case.data) & set(data)]
    if details := _absent(near, run, lambda finding: [finding.case.detail]):
        yield f"Not run for {showing.listed(details, '{}')}."


def _absent(
    planned: list[Finding], run: list[Finding], part: Callable[[Finding], Iterable[str]]
) -> list[str]:
    present = {name for finding in run for name in part(finding)}
    return list(dict.fromkeys(n for finding in planned for n in part(finding) if n not in present))


def _place(finding: Finding) -> str:
    data = escape(" against ".join(map(showing.title, finding.case.data)))
    return data + (f"<br><small>{escape(d)}</small>" if (d := finding.case.detail) else "")


def _finding(finding: Finding, named: bool) -> str:
    if not finding.readings:
        return NOT_RUN
    weakest, lines = finding.weakest, [escape(finding.weakest.name)] * named
    for measure, interval in weakest.intervals.items():
        mean, low, high = (
            f"{value:z.{_DIGITS.get(measure, 1)}f}".replace("-", "−")
            for value in (interval.mean, interval.low, interval.high)
        )
        label = f"{measure} " if len(weakest.intervals) > 1 else ""
        lines.append(f"{label}<b>{mean}</b> {_together(f'({low} to {high})')}")
    numbers = "<br>".join(lines)
    return f"{_marked(_LIKE[weakest.outcome], weakest.outcome)}<br><small>{numbers}</small>"


def _tally(tally: Tally) -> str:
    counts = {"for": tally.supporting, "against": tally.contradicting, "open": tally.left_open}
    return ", ".join(f"{n}&nbsp;{word}" for word, n in counts.items() if n) or NOT_RUN


def _claim(verdict: Verdict) -> str:
    return escape(verdict.claim.text) + " <small>(ours)</small>" * (verdict.claim.where == OURS)


def _link(verdict: Verdict) -> str:
    # An older browser does not open the fold by itself.
    opening = f"document.getElementById('{anchor(verdict)}').parentElement.open = true"
    link = f'<a href="#{anchor(verdict)}" onclick="{opening}">{verdict.verdict}</a>'
    return _marked(verdict.verdict, link)


def _marked(verdict: str, text: str = "") -> str:
    """A verdict's mark, and then the verdict or other markup, which goes under it on a phone."""
    sign, ground, ink = MARKS.get(verdict, MARKS[NOT_RUN])
    style = f"{_MARK}; background: {ground}; color: {ink}"
    mark = f'<span aria-hidden="true" style="{style}">{sign}&#xFE0E;</span>'
    return f"{mark} {_together(text or verdict)}"


def _together(markup: str) -> str:
    """Words that move to the next line as one, and break only if that line is too short."""
    return f'<span style="display: inline-block">{markup}</span>'


def _recipes(row: Row) -> list[str]:
    return [RECIPES[verdict.recipe].capitalize() for verdict in row]


def _table(head: Sequence[str], rows: Iterable[Sequence[str]], first: int = 50) -> str:
    """Cells of markup, set to the left. The ``first`` column takes that per cent of the width."""
    style = "text-align: left; vertical-align: top"
    top = "".join(f'<th scope="col" style="{style}">{cell}</th>' for cell in head)
    body = "".join(
        f'<tr><th scope="row" style="{style}; font-weight: normal; width: {first}%">{name}</th>'
        + "".join(
            f'<td style="{style}; width: {(100 - first) / len(cells):g}%">{cell}</td>'
            for cell in cells
        )
        + "</tr>"
        for name, *cells in rows
    )
    return (
        '<table class="dataframe" style="width: 100%; margin: 0.75em 0">'
        f"<thead><tr>{top}</tr></thead><tbody>{body}</tbody></table>"
    )
