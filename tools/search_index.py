"""Index the built site with Pagefind, a passage at a time.

Pagefind fetches its index in pieces, which a page opened from a disk may not do. So the pieces are
packed into one script, from which book/_static/search.js hands them to Pagefind.
"""

import json
import re
import subprocess
import sys
import tempfile
from base64 import b64encode
from collections import defaultdict
from html import escape
from pathlib import Path
from urllib.parse import urljoin

from tools.errors import BuildError
from tools.passages import Passage, find_passages

GLOSSARY = "book/glossary"
PIECES = ("pagefind-entry.json", "wasm.en.pagefind", "**/*.pf_*")
HEAVY = '<b data-pagefind-weight="10">{}</b>'


def write_search_index(html: Path, names: list[str]) -> None:
    """Index the pages of the site in ``html`` that have these names, such as "book/notation"."""
    pages = {name: find_passages((html / f"{name}.html").read_text("utf-8")) for name in names}
    taught = _terms_by_address(pages.get(GLOSSARY, []))
    places, documents = [], []
    for name, passages in pages.items():
        for passage in passages:
            address = f"{name}.html#{passage.anchor}"
            places.append({"address": address, "title": passage.title, "page": passages[0].title})
            documents.append(_document(passage, taught[address]))
    with tempfile.TemporaryDirectory() as folder:
        index = {"places": places, **_run_pagefind(documents, Path(folder))}
    (html / "search-index.js").write_text(f"window.bookIndex = {json.dumps(index)};", "utf-8")


def _terms_by_address(glossary: list[Passage]) -> defaultdict[str, list[str]]:
    """For each section that the glossary links to, the terms that it teaches."""
    taught: defaultdict[str, list[str]] = defaultdict(list)
    for entry in glossary[1:]:
        for link in entry.links:
            taught[urljoin(GLOSSARY, link)] += re.findall(r"\w[^,()]*\w", entry.title)
    return taught


def _document(passage: Passage, terms: list[str]) -> str:
    """A page for Pagefind. The terms that it teaches weigh most, whether or not it says them."""
    text, unsaid = escape(passage.text), []
    for term in map(escape, terms):
        pattern = rf"\b{re.escape(term)}\b"
        text, said = re.subn(pattern, HEAVY.format(r"\g<0>"), text, count=1, flags=re.IGNORECASE)
        unsaid += [] if said else [term]
    lead = HEAVY.format(f"{', '.join(unsaid)}: ") if unsaid else ""
    return (
        f'<html lang="en"><h1 data-pagefind-meta="title">{escape(passage.title)}</h1>'
        f"<main data-pagefind-body>{lead}{text}</main></html>"
    )


def _run_pagefind(documents: list[str], folder: Path) -> dict[str, object]:
    """Pagefind's script and the pieces of its index. A result's address is its passage's number."""
    for number, document in enumerate(documents):
        (folder / f"{number}.html").write_text(document, "utf-8")
    command = [sys.executable, "-m", "pagefind", "--site", str(folder), "--silent"]
    run = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    if run.returncode:
        raise BuildError(f"Pagefind could not index the site.\n{run.stdout}{run.stderr}")
    out = folder / "pagefind"
    pieces = sorted(path for pattern in PIECES for path in out.glob(pattern))
    return {
        "script": (out / "pagefind.js").read_text("utf-8"),
        "pieces": {path.name: b64encode(path.read_bytes()).decode() for path in pieces},
    }
