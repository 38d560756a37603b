"""Saved models: a folder with ``model.json`` and the safetensors file that it names.

The weights' file is named after its checksum, so writing it disturbs nothing. Replacing
``model.json`` then switches from the old model to the new in one step. Saves to one folder take
turns, by a lock on an empty file in it.
"""

import hashlib
import json
import re
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import safetensors.torch
import torch
from filelock import FileLock
from scipy import sparse

from duple_lite.data.attributes import Attributes
from duple_lite.data.dataset import Likes
from duple_lite.errors import InputError, TooLargeError, out_of_memory
from duple_lite.files import read_versioned, unwritable, write_atomically
from duple_lite.models import model_class, registered_name
from duple_lite.models.base import Model, build

FORMAT, VERSION = "duple-lite model", 4
MANIFEST, LOCK = "model.json", ".lock"
_OURS = re.compile(r"weights-[0-9a-f]{16}\.safetensors|\.(model\.json|weights-.*)\..*\.partial")


def check_destination(folder: Path) -> None:
    """Refuse a path that holds anything but a model, or what an interrupted save left."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file. A model is saved as a folder: name a new one.")
    names = {path.name for path in folder.iterdir()} - {LOCK} if folder.exists() else set()
    if MANIFEST in names:
        _manifest(folder)
    elif not all(map(_OURS.fullmatch, names)):
        raise InputError(f"{folder} holds other files and no model. Name a new or empty folder.")


def save(folder: Path, name: str, network: Model, likes: Likes) -> None:
    """Write a model, with the ids, titles, ratings' places and attributes that it needs."""
    if registered_name(type(network)) is None:
        raise InputError(
            f"{name} cannot be saved, because a saved model holds no code and this class is not in "
            "duple_lite.models.MODELS. Register it there, or keep its network.state_dict()."
        )
    check_destination(folder)
    tensors = {
        f"network.{key}": value.cpu().contiguous() for key, value in network.state_dict().items()
    }
    matrices = {"likes": likes.matrix, "rated": likes.rated, "attributes": likes.attributes.matrix}
    for key, matrix in matrices.items():
        tensors[f"{key}.indptr"] = torch.tensor(matrix.indptr, dtype=torch.int64)
        tensors[f"{key}.indices"] = torch.tensor(matrix.indices, dtype=torch.int32)
    weights = safetensors.torch.save(tensors)
    checksum = hashlib.sha256(weights).hexdigest()
    manifest = {
        "format": FORMAT,
        "version": VERSION,
        "model": name,
        "settings": asdict(network.settings),
        "sha256": checksum,
        "users": list(likes.users),
        "items": list(likes.items.index),
        "titles": list(likes.items["title"]),
        "attributes": list(likes.attributes.names),
    }
    manifest["seal"] = _seal(manifest)
    current = _weights_path(folder, checksum)
    try:
        with FileLock(folder / LOCK):
            write_atomically(current, weights)
            write_atomically(folder / MANIFEST, json.dumps(manifest).encode())
            for path in folder.iterdir():
                if path != current and _OURS.fullmatch(path.name):
                    path.unlink()
    except OSError as error:
        raise unwritable(folder, error) from error


def load(folder: Path) -> tuple[str, Model, Likes]:
    """Read what ``save`` wrote. The network is on the CPU."""
    manifest = _manifest(folder)
    try:
        return _model(folder, manifest)
    except (OSError, KeyError, TypeError, ValueError, RuntimeError) as error:
        if isinstance(error, TooLargeError) or out_of_memory(error):
            raise
        if _manifest(folder) != manifest:  # a save replaced the model while it was being read
            return load(folder)
        reason = f"{MANIFEST} lacks {error}" if isinstance(error, KeyError) else str(error)
        raise InputError(
            f"The model in {folder} is damaged: {' '.join(reason.split())[:300].rstrip('.')}. "
            "Restore it from a copy, or fit it again."
        ) from error


def _model(folder: Path, manifest: dict[str, Any]) -> tuple[str, Model, Likes]:
    path = _weights_path(folder, manifest["sha256"])
    weights = path.read_bytes()
    if hashlib.sha256(weights).hexdigest() != manifest["sha256"]:
        raise ValueError(f"{path.name} does not have the checksum that it was saved with")
    kind, sealed = model_class(manifest["model"]), manifest["version"] >= 3 or "seal" in manifest
    if sealed and manifest["seal"] != _seal(manifest):
        raise ValueError(f"{MANIFEST} has been edited since it was saved")
    tensors = safetensors.torch.load(weights)
    likes = _likes(manifest, tensors)
    network = build(kind, likes, kind.defaults.change(**_settings(manifest)))
    network.load_state_dict(
        {k.removeprefix("network."): v for k, v in tensors.items() if k.startswith("network.")}
    )
    return manifest["model"], network.eval(), likes


def _seal(manifest: dict[str, Any]) -> str:
    """A checksum of what the manifest says, whatever the order of its keys or its layout."""
    content = {key: value for key, value in manifest.items() if key != "seal"}
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()


def _weights_path(folder: Path, checksum: str) -> Path:
    return folder / f"weights-{checksum[:16]}.safetensors"


def _manifest(folder: Path) -> dict[str, Any]:
    path = folder / MANIFEST
    if not folder.exists():
        raise InputError(f"{folder} is not a saved model: there is no {folder.absolute()}.")
    if not path.is_file():
        raise InputError(f"{folder} is not a saved model: it has no {MANIFEST}.")
    return read_versioned(path, FORMAT, VERSION)


def _settings(manifest: dict[str, Any]) -> dict[str, Any]:
    """A setting that is newer than the model takes the value that keeps its scores."""
    if (manifest["version"], manifest["model"]) == (1, "duple-plus"):
        return {"predicted_fans": False} | manifest["settings"]
    return manifest["settings"]


def _likes(manifest: dict[str, Any], tensors: dict[str, torch.Tensor]) -> Likes:
    """The manifest's ids and the saved matrices. An older manifest has no seal to vouch for it."""
    for key in ("users", "items", "attributes", "titles"):
        texts = manifest[key]
        if not isinstance(texts, list) or not all(isinstance(text, str) for text in texts):
            raise ValueError(f"the {key} in {MANIFEST} are not a list of texts")
        if key != "titles" and len(set(texts)) < len(texts):
            raise ValueError(f"{MANIFEST} has one of its {key} twice")
    users, ids, names = (
        pd.Index(manifest[key], dtype=str) for key in ("users", "items", "attributes")
    )

    def matrix(key: str, rows: pd.Index, columns: pd.Index) -> sparse.csr_array:
        indices, indptr = tensors[f"{key}.indices"].numpy(), tensors[f"{key}.indptr"].numpy()
        if len(indptr) != len(rows) + 1 or indices.max(initial=-1) >= len(columns):
            raise ValueError(f"{MANIFEST} does not list the ids that the weights were saved with")
        return sparse.csr_array(
            (np.ones(len(indices), bool), indices, indptr), (len(rows), len(columns))
        )

    items = pd.DataFrame({"title": manifest["titles"]}).set_axis(ids.rename("item"))
    attributes = Attributes(names, matrix("attributes", ids, names))
    return Likes(users, items, matrix("likes", users, ids), matrix("rated", users, ids), attributes)
