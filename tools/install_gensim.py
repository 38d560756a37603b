"""Install gensim, also on a Python for which its makers publish no wheel.

From Python 3.14 on, pip falls back on gensim's source archive, whose C files are too old to
compile. The wheel for Python 3.13 holds newer ones. So this compiles the archive with those, which
needs a C and a C++ compiler. It runs before anything is installed, so it uses the standard library
alone.
"""

import argparse
import subprocess
import sys
import tarfile
from importlib import metadata
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZipFile

from tools import ROOT
from tools.command import reported
from tools.errors import BuildError

LAST_WHEEL = (3, 13)


def with_newer_c(archive: Path, wheel: Path, folder: Path) -> Path:
    """Unpack the source in ``folder``, with the wheel's C files over its own. Return its root."""
    with tarfile.open(archive) as source:
        source.extractall(folder, filter="data")
    root = folder / archive.name.removesuffix(".tar.gz")
    with ZipFile(wheel) as built:
        built.extractall(root, [name for name in built.namelist() if name.endswith((".c", ".cpp"))])
    return root


def _pip(command: str, *words: str | Path) -> None:
    if subprocess.run([sys.executable, "-m", "pip", command, "--no-deps", *words]).returncode:
        raise BuildError(
            "gensim could not be installed, for the reason that pip gives above. If a compiler is "
            "missing, install one for C and C++, or use Python 3.13, which needs none."
        )


@reported
def main(argv: list[str] | None) -> str:
    """The command line."""
    argparse.ArgumentParser(description=__doc__).parse_args(argv)
    pins = (ROOT / "requirements.txt").read_text("utf-8").split()
    pin = next(word for word in pins if word.startswith("gensim=="))
    if pin in (f"gensim=={found.version}" for found in metadata.distributions(name="gensim")):
        return f"{pin} is installed already."
    if sys.version_info[:2] <= LAST_WHEEL:
        _pip("install", pin)
    else:
        with TemporaryDirectory() as name:
            folder, python = Path(name), "{}.{}".format(*LAST_WHEEL)
            _pip("download", pin, "--dest", folder, "--no-binary=gensim")
            _pip("download", pin, "--dest", folder, "--python-version", python)
            archive, wheel = next(folder.glob("*.tar.gz")), next(folder.glob("*.whl"))
            _pip("install", with_newer_c(archive, wheel, folder))
    return f"{pin} is installed."


if __name__ == "__main__":
    sys.exit(main())
