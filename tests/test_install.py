"""Which Python `make` chooses, and which versions `make lower-bounds` installs."""

import os
import shutil
import subprocess
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet

from tools import ROOT
from tools.errors import BuildError
from tools.install_gensim import with_newer_c
from tools.lower_bounds import lower_bounds

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
# It answers the question about its version, notes every other call, and makes a venv of itself.
MOCK_PYTHON = """#!/bin/sh
if [ "$1" = -c ]; then echo {version}; exit; fi
echo {version} "$@" >> calls
if [ "$2" = venv ]; then mkdir -p "$3/bin"; cp "$0" "$3/bin/python"; cp "$0" "$3/bin/pip"; fi
"""


def mock_python(path, version):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(MOCK_PYTHON.format(version=version))
    path.chmod(0o755)


@pytest.fixture
def make(tmp_path):
    """Run make where the only Pythons are mocks. Return its result, and the mocks' calls."""
    if not (program := shutil.which("make")) or os.name != "posix":
        pytest.skip("needs make and a POSIX shell")
    for folder in ("tools", "bin"):
        (tmp_path / folder).mkdir()
    for name in ("Makefile", "pyproject.toml", "requirements.txt", "tools/find_python.sh"):
        shutil.copy(ROOT / name, tmp_path / name)
    for name in ("sh", "cp", "mkdir", "rm", "touch"):
        (tmp_path / "bin" / name).symlink_to(shutil.which(name))

    def run(pythons, *arguments):
        for name, version in pythons.items():
            mock_python(tmp_path / "bin" / name, version)
        (calls := tmp_path / "calls").touch()
        command, path = [program, *(arguments or ["book"])], {"PATH": str(tmp_path / "bin")}
        result = subprocess.run(command, cwd=tmp_path, env=path, capture_output=True, text=True)
        return result, calls.read_text().splitlines()

    return run


@pytest.mark.parametrize("version", [f"3.{minor}" for minor in range(9, 17)])
def test_make_accepts_the_versions_that_the_package_does(make, version):
    result, calls = make({"python3": version})
    if version in SpecifierSet(PROJECT["requires-python"]):
        assert (result.returncode, calls[0]) == (0, f"{version} -m venv .venv")
    else:
        assert (result.returncode, calls) == (2, [])
        assert f"python3 is Python {version}." in result.stderr


@pytest.mark.parametrize(
    ("pythons", "arguments", "chosen"),
    [
        ({"python3": "3.16", "python3.13": "3.13", "python3.14": "3.14"}, [], "3.14"),
        ({"python3": "3.12", "python3.13": "3.13"}, [], "3.12"),
        ({"python3": "3.14", "mine": "3.13"}, ["book", "PYTHON=mine"], "3.13"),
        ({"python3": "3.14", "python3.12": "3.12"}, ["lower-bounds"], "3.12"),
    ],
)
def test_make_picks_a_suitable_python(make, pythons, arguments, chosen):
    result, calls = make(pythons, *arguments)
    assert result.returncode == 0
    assert {call.split()[0] for call in calls} == {chosen}


def test_a_python_that_the_user_names_is_not_replaced_by_another(make):
    result, calls = make({"python3": "3.14", "mine": "3.11"}, "book", "PYTHON=mine")
    assert (result.returncode, calls) == (2, [])
    assert "mine is Python 3.11." in result.stderr


def test_an_environment_left_by_an_unsuitable_python_stops_make(make, tmp_path):
    for name in ("python", "pip"):
        mock_python(tmp_path / ".venv" / "bin" / name, "3.11")
    result, calls = make({"python3": "3.14"})
    assert (result.returncode, calls) == (2, [])
    assert "Delete .venv" in result.stderr


def test_gensim_is_built_from_its_source_with_the_c_files_of_its_wheel(tmp_path):
    for kind, folder in [("gztar", "source/gensim-1.0"), ("zip", "wheel")]:
        (tmp_path / folder / "gensim").mkdir(parents=True)
        for name in ("a.c", "b.cpp", "c.py", f"{kind}.so"):
            (tmp_path / folder / "gensim" / name).write_text(kind)
    archive = shutil.make_archive(tmp_path / "gensim-1.0", "gztar", tmp_path / "source")
    wheel = shutil.make_archive(tmp_path / "built", "zip", tmp_path / "wheel")
    root = with_newer_c(Path(archive), Path(wheel), tmp_path / "out")
    found = {path.name: path.read_text() for path in (root / "gensim").iterdir()}
    assert found == {"a.c": "zip", "b.cpp": "zip", "c.py": "gztar", "gztar.so": "gztar"}


def test_bounds_replace_pins_and_given_versions_replace_both(tmp_path):
    (tmp_path / "requirements.txt").write_text("# Pins\n\nA_b==3.1\nc==2 # why\ntool==7.0\n")
    (tmp_path / "pyproject.toml").write_text(
        '[project]\ndependencies = ["a-b>=2.0", "c>=1"]\noptional-dependencies.x = ["d>=0.4"]\n'
    )
    assert lower_bounds(tmp_path) == ["a-b==2.0", "c==1", "d==0.4", "tool==7.0"]
    assert lower_bounds(tmp_path, ["C==1.5"]) == ["a-b==2.0", "c==1.5", "d==0.4", "tool==7.0"]
    with pytest.raises(BuildError, match="NAME==VERSION"):
        lower_bounds(tmp_path, ["1.5"])


def test_every_dependency_has_a_bound_and_a_pin_within_it():
    pins = (ROOT / "requirements.txt").read_text("utf-8").splitlines()
    pinned = dict(line.split("==") for line in pins if "==" in line)
    oldest = dict(line.split("==") for line in lower_bounds(ROOT))
    for requirement in map(Requirement, PROJECT["dependencies"]):
        assert pinned[requirement.name] in requirement.specifier
        assert str(requirement.specifier) == f">={oldest[requirement.name]}"
