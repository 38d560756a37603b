"""Choosing a device."""

import sys
import warnings

import torch

from duple_lite.errors import InputError

_said: set[str] = set()


def choose_device(name: str | torch.device = "auto") -> torch.device:
    """``cpu``, ``cuda``, or ``auto`` for CUDA where there is a card that PyTorch can use."""
    name = str(name)
    if name not in ("auto", "cpu", "cuda"):
        raise InputError(f"The device must be auto, cpu or cuda, not {name!r}.")
    if name == "cpu" or (name == "auto" and not torch.cuda.is_available()):
        return torch.device("cpu")
    if not torch.cuda.is_available():
        raise InputError(f"PyTorch {torch.__version__} finds no CUDA device here. Use cpu.")
    if not (fault := _fault(card := torch.device("cuda"))):
        return card
    if name != "auto":
        raise InputError(f"{fault} Use cpu, or a build of PyTorch that supports this card.")
    if fault not in _said:
        _said.add(fault)
        print(f"Using the CPU. {fault}", file=sys.stderr)
    return torch.device("cpu")


def _fault(card: torch.device) -> str:
    """Why the card cannot do one small sum, if it cannot. PyTorch lists old cards as available."""
    try:
        with warnings.catch_warnings(action="ignore"):
            torch.ones(2, device=card).sum().item()
    except Exception as error:  # the driver, CUDA and PyTorch each have errors of their own
        reason = str(error).strip().partition("\n")[0].rstrip(".")
        return f"PyTorch {torch.__version__} cannot run on this GPU: {reason}."
    return ""
