"""A run's name, and its record: one small JSON file."""

from __future__ import annotations

import base64
import hashlib
import json
import platform
import re
import zlib
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np
import scipy
import torch
from numpy.typing import ArrayLike

from duple_lite.errors import InputError
from duple_lite.evaluation.metrics import METRICS
from duple_lite.evaluation.ranking import PROTOCOLS
from duple_lite.files import read_versioned, write_atomically

FORMAT, VERSION = "duple-lite record", 1
CRITERION = "ndcg@10"
Record = dict[str, Any]
STEM = re.compile(r"(-[0-9a-f]{10})-[0-9a-f]{10}$")
"""The end of the name of a run's later record: the run's digest, and then its own."""


@dataclass(frozen=True)
class Run:
    """One cell of a grid. The record says which settings that came to."""

    study: str
    data: str
    model: str
    recipe: str
    seed: int = 0
    changes: dict[str, Any] = field(default_factory=dict, hash=False)
    """The settings in which it differs from its recipe."""
    density: float | None = None
    searched: bool = False
    """Whether it follows the protocol of the full search, and not that of the small grid."""
    labels: float | None = None
    """The share of RECF's labels that is kept, where that is not all of them."""

    @property
    def keys(self) -> dict[str, Any]:
        """What names it in a record. ``searched`` and ``labels`` are there only if they are set."""
        return {k: v for k, v in asdict(self).items() if v or k not in ("searched", "labels")}

    @property
    def stem(self) -> str:
        """What the names of its records start with."""
        return f"{self.study}-{self.model}-{_digest(self.keys)}"

    def path(self, folder: Path) -> Path:
        """Where its first record goes."""
        return folder / self.data / f"{self.stem}.json"

    def __str__(self) -> str:
        details = {"seed": self.seed, "density": self.density, "labels": self.labels}
        details |= self.changes
        listed = ", ".join(f"{key} {value}" for key, value in details.items() if value is not None)
        return f"{self.study} of {self.model} on {self.data} ({self.recipe}, {listed})"


def write(folder: Path, run: Run, record: Record) -> None:
    """Store a record whole, with a line for each of its parts. It never replaces another.

    Where the run has a record already, this one takes a longer name, from its own content.
    """
    whole = {"format": FORMAT, "version": VERSION, **run.keys, **record}
    lines = [f'"{key}":{json.dumps(value, separators=(",", ":"))}' for key, value in whole.items()]
    if (path := run.path(folder)).exists():
        path = path.with_stem(f"{run.stem}-{_digest(whole)}")
    write_atomically(path, ("{\n" + ",\n".join(lines) + "\n}\n").encode())


def read(path: Path) -> Record:
    """The record in a file, or an error that says which part of it is missing."""
    remedy = "Delete it to run it again."
    record = read_versioned(path, FORMAT, VERSION, remedy)
    if fault := next(_faults(record, _shape(record)), None):
        raise InputError(f"{path} is damaged: {fault}. {remedy}")
    return record


def _shape(record: Record) -> dict[str, Any]:
    """The parts that such a record must have, each with its type or its own parts."""
    is_rating = record.get("density") is not None
    figures = dict.fromkeys(["mae", "rmse"] if is_rating else METRICS, Real)
    shape: dict[str, Any] = {
        **dict.fromkeys(["study", "data", "model", "recipe", "fingerprint"], str),
        **dict.fromkeys(["seed", "revision", "epochs", "train_seconds"], Real),
        **dict.fromkeys(["changes", "settings"], dict),
    }
    if record.get("study") == "search":
        return shape | dict.fromkeys(["plan", "best", "edges"], dict) | {"trials": list}
    shape |= {"counts": dict, "kept": dict, "validation": figures, "curve": {"loss": list}}
    if record.get("study") != "trial":
        by_protocol = {name: dict.fromkeys(metrics, Real) for name, metrics in PROTOCOLS.items()}
        shape["metrics"] = figures if is_rating else by_protocol
    if record.get("study") == "table":
        shape["per_user"] = dict.fromkeys(PROTOCOLS, str)
    return shape


def _faults(found: Record, shape: dict[str, Any], within: str = "") -> Iterator[str]:
    for key, wanted in shape.items():
        if key not in found:
            yield f"it has no {within}{key}"
        elif not isinstance(found[key], dict if isinstance(wanted, dict) else wanted):
            yield f"its {within}{key} cannot be {str(found[key])[:40]!r}"
        elif isinstance(wanted, dict):
            yield from _faults(found[key], wanted, f"{within}{key}.")


def _digest(content: object) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()[:10]


def versions() -> dict[str, str]:
    """The versions of what does the arithmetic."""
    libraries = {module.__name__: str(module.__version__) for module in (torch, np, scipy)}
    return {"python": platform.python_version(), **libraries}


def rounded(values: Any, digits: int = 5) -> Any:
    """Numbers, alone or in lists and dictionaries, to a few significant digits."""
    if isinstance(values, dict):
        return {key: rounded(value, digits) for key, value in values.items()}
    if isinstance(values, list):
        return [rounded(value, digits) for value in values]
    return float(f"{values:.{digits}g}") if isinstance(values, float) else values


def pack(values: ArrayLike) -> str:
    """A number for each user as short text: half-precision floats, deflated, in base 64."""
    return base64.b64encode(zlib.compress(np.asarray(values, "<f2").tobytes(), 9)).decode()


def unpack(text: str) -> np.ndarray:
    """The numbers that ``pack`` was given, to three digits."""
    return np.frombuffer(zlib.decompress(base64.b64decode(text)), "<f2").astype(float)
