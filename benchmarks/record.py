"""Printing a section's figures, and keeping them in ``data/benchmarks/<device>.json``."""

import json
from collections.abc import Iterator
from datetime import date
from pathlib import Path

import torch

from benchmarks.timing import Figures
from duple_lite.devices import hardware
from duple_lite.experiments.records import rounded, versions
from duple_lite.files import write_atomically

ROOT = Path(__file__).resolve().parents[1]
FOLDER = ROOT / "data" / "benchmarks"
DIGITS = 4


def report(section: str, figures: Figures, device: torch.device, *, keep: bool) -> None:
    """Print the figures. With ``keep`` they replace that section's record, if they were run."""
    print("\n".join(_lines({f"{section} ({hardware(device)})": figures})), end="\n\n", flush=True)
    if not keep or "not run" in figures:
        return
    path = FOLDER / f"{device.type}.json"
    sections = json.loads(path.read_bytes()) if path.exists() else {}
    sections[section] = {
        "date": date.today().isoformat(),
        "hardware": hardware(device),
        "versions": versions(),
        "figures": rounded(figures, DIGITS),
    }
    write_atomically(path, f"{json.dumps(sections, indent=1)}\n".encode())


def _lines(figures: Figures, indent: str = "") -> Iterator[str]:
    for name, value in figures.items():
        if isinstance(value, dict):
            yield indent + name
            yield from _lines(value, indent + "  ")
        else:
            shown = f"{rounded(value, DIGITS):,.10g}" if isinstance(value, float) else value
            yield f"{indent + name:56} {shown}"
