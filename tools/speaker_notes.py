"""Share a chapter's prose among its slides, so that each paragraph is a note of exactly one."""

import re
from itertools import combinations, pairwise

HEADING = re.compile(r"^(?=#+ )", re.MULTILINE)
# A display stays with the sentence that leads to it.
PARAGRAPH = re.compile(r"\n{2,}(?!\n|\$\$)")
CLEAR_LEAD = 2  # words; one in common could be chance


class Notes:
    """Takes a chapter's cells in order. ``shares`` then gives each slide's Markdown."""

    def __init__(self) -> None:
        self._titles: list[str] = []
        self._passages: list[list[str]] = []
        self._waiting: list[str] = []  # prose under a heading that has had no slide yet

    def add_prose(self, prose: str) -> None:
        """Up to its first heading, prose continues the last topic. The rest waits for a slide."""
        lead, *sections = HEADING.split(prose)
        (self._waiting or self._last()).append(lead)
        self._waiting += sections

    def add_slides(self, texts: list[str], prose: str = "") -> None:
        """Start the slides of one cell, whose ``texts`` stand in for its ``prose``."""
        if HEADING.search(prose):
            lead, *sections = HEADING.split(prose)
            self.add_prose(lead)
            prose = "".join(sections)
        if prose.startswith("## "):
            self.close_section()
        self._titles += texts
        first, *others = _divide(prose, texts)
        self._passages += [[*self._waiting, first], *([share] for share in others)]
        self._waiting = []

    def close_section(self) -> None:
        """A section that had no slide is told while the last slide is still up."""
        if self._passages:
            self._passages[-1] += self._waiting
            self._waiting = []

    def shares(self) -> list[str]:
        """Each slide's notes. A closing section goes on if the next title fits it better."""
        self.close_section()
        shares = ["\n\n".join(passages).strip() for passages in self._passages]
        for n, titles in enumerate(pairwise(self._titles)):
            *earlier, last = HEADING.split(shares[n])
            heading, own, following = (_words(t.partition("\n")[0]) for t in (last, *titles))
            if any(earlier) and len(heading & following) >= len(heading & own) + CLEAR_LEAD:
                shares[n], shares[n + 1] = "".join(earlier), f"{last}\n\n{shares[n + 1]}"
        return shares

    def _last(self) -> list[str]:
        return self._passages[-1] if self._passages else self._waiting


def _divide(prose: str, texts: list[str]) -> list[str]:
    """Cut the prose between paragraphs, where each share has most in common with its slide."""
    paragraphs = PARAGRAPH.split(prose.strip())
    paragraphs += [""] * (len(texts) - len(paragraphs))
    words = [_words(text) for text in [*texts, *paragraphs]]
    # A word counts for less, the more places it occurs in.
    weight = {word: 1 / sum(word in each for each in words) for each in words for word in each}
    slides, passages = words[: len(texts)], words[len(texts) :]
    shared = [[sum(weight[w] for w in sorted(s & p)) for p in passages] for s in slides]

    ends = combinations(range(1, len(paragraphs)), len(texts) - 1)
    ways = (list(pairwise([0, *cuts, len(paragraphs)])) for cuts in ends)
    best = max(ways, key=lambda way: sum(sum(shared[n][a:b]) for n, (a, b) in enumerate(way)))
    return ["\n\n".join(paragraphs[a:b]) for a, b in best]


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.lower()))
