"""Puts data/ into the installed package. Everything else is in pyproject.toml."""

from setuptools import find_packages, setup

setup(
    packages=[*find_packages(include=["duple_lite", "duple_lite.*"]), "duple_lite.shipped"],
    package_dir={"duple_lite.shipped": "data"},
)
