"""Whether a chapter is being run as it was published, which is the run that its prose describes."""

from collections.abc import Mapping
from typing import Any

from duple_lite.devices import means_cpu
from duple_lite.errors import InputError

COMMON_DEFAULTS: dict[str, object] = {
    "dataset": "ml-small-2016",
    "items_file": None,
    "reading": {},
    "seed": 0,
}


def published_run(variables: Mapping[str, Any], **defaults: object) -> bool:
    """Whether every parameter has its default, and the device is the CPU. If not, it says so.

    ``variables`` is the chapter's ``globals()``. The defaults of ``dataset``, ``items_file``,
    ``reading`` and ``seed`` are known here. Give those of the chapter's other parameters as
    keywords, since the parameters cell no longer holds them once a reader has edited it.
    """
    if missing := sorted(defaults.keys() - variables.keys()):
        raise InputError(f"There is no parameter {missing[0]!r}. Run the parameters cell first.")
    changed = [
        name
        for name, default in (COMMON_DEFAULTS | defaults).items()
        if not _same(variables.get(name, default), default)
    ]
    if not means_cpu(variables.get("device", "cpu")):
        changed.append("device")
    if changed:
        print(
            f"This run differs from the published one in: {', '.join(changed)}.\n"
            "The code is still checked, but what the text says about the results may not hold."
        )
    return not changed


def _same(value: object, default: object) -> bool:
    """A parameter may be a data frame, whose comparison is neither true nor false."""
    return (value == default) is True
