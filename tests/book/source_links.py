"""The links from the index to the papers into the library's source."""

import re
from functools import reduce
from importlib import import_module

from tools import ROOT

INDEX = ROOT / "book" / "paper_index.md"


def source_links(text):
    """The words of each link in some Markdown, and the function or class that it names."""
    for words, path, name in re.findall(r"\[`([^`]+)`\]\(source:([\w/]+)#([\w.]+)\)", text):
        module = import_module(f"duple_lite.{path.replace('/', '.')}")
        yield words, reduce(getattr, name.split("."), module)
