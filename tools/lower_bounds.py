"""Print requirements that hold the library to the oldest versions that pyproject.toml allows.

The tools that build and check the book keep their versions of requirements.txt. This runs before
anything is installed, so it uses the standard library alone.
"""

import argparse
import re
import sys
import tomllib
from collections.abc import Iterable
from itertools import chain
from pathlib import Path

from tools import ROOT
from tools.command import reported
from tools.errors import BuildError


def lower_bounds(root: Path, instead: Iterable[str] = ()) -> list[str]:
    """A ``NAME==VERSION`` for each package. Those in ``instead`` replace what the files say."""
    project = tomllib.loads((root / "pyproject.toml").read_text("utf-8"))["project"]
    declared = chain(project["dependencies"], *project["optional-dependencies"].values())
    lines = (root / "requirements.txt").read_text("utf-8").splitlines()
    pinned = filter(None, (line.partition("#")[0].strip() for line in lines))
    versions = _versions(pinned, "==") | _versions(declared, ">=") | _versions(instead, "==")
    return [f"{name}=={version}" for name, version in sorted(versions.items())]


def _versions(requirements: Iterable[str], sign: str) -> dict[str, str]:
    versions = {}
    for requirement in requirements:
        if not (match := re.fullmatch(rf"([\w.-]+){sign}([\w.+]+)", requirement)):
            raise BuildError(f"{requirement!r} is not of the form NAME{sign}VERSION.")
        versions[re.sub(r"[-_.]+", "-", match[1]).lower()] = match[2]
    return versions


@reported
def main(argv: list[str] | None) -> str:
    """The command line."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("instead", nargs="*", metavar="NAME==VERSION", help="other versions to use")
    return "\n".join(lower_bounds(ROOT, parser.parse_args(argv).instead))


if __name__ == "__main__":
    sys.exit(main())
