"""What the library's page says about the settings and a reader's own model is true."""

import ast
import inspect
import pkgutil
import re
from itertools import pairwise

import pytest

import duple_lite as dl
from duple_lite.models.duple import Duple, DupleCovariance
from tools import ROOT

PAGE = (ROOT / "book" / "library.md").read_text("utf-8")
SECTION = PAGE.partition("\n## A model of your own\n")[2].partition("\n## ")[0]


def test_the_examples_learn_the_planted_tastes(data, monkeypatch):
    tables, compare = [], dl.compare

    def briefly(models, data, **settings):
        settings |= {"seeds": 1, "epochs": 25, "batch_size": 128, "learning_rate": 0.01, "dim": 16}
        tables.append(compare(models, data, device="cpu", progress=False, **settings))

    monkeypatch.setattr(dl, "load", lambda name: data)
    monkeypatch.setattr(dl, "compare", briefly)
    exec("\n".join(re.findall(r"(?ms)^```python\n(.*?)^```", SECTION)), {"__name__": "example"})

    dots, absolute = (table["full ndcg@10", "mean"] for table in tables)
    assert min(dots["Dots"], absolute["Absolute"]) > 2 * dots["popularity"]
    assert absolute["Absolute"] != absolute["duple"]


@pytest.mark.parametrize("kind", [Duple, DupleCovariance])
def test_each_equation_has_the_method_that_the_table_gives(kind):
    rows = re.findall(r"(?m)^\| Eq\. (\d+).* \| `(\w+)\((.*)\)` \|$", SECTION)
    assert len(rows) == 10
    for number, name, arguments in rows:
        method = getattr(kind, name)
        assert re.match(rf"Eq\. (\d+ and )?{number}\b", method.__doc__), name
        taken = [each for each in inspect.signature(method).parameters if each != "self"]
        assert len(taken) == len(arguments.split(", ")), name


def test_every_setting_has_a_description():
    names = re.findall(r"autoclass:: (\S+(?:Settings|Training))\(", PAGE)
    bare = []
    for name in names:
        (definition,) = ast.parse(inspect.getsource(pkgutil.resolve_name(name))).body
        bare += [
            f"{name}.{line.target.id}"
            for line, following in pairwise([*definition.body, None])
            if isinstance(line, ast.AnnAssign) and not isinstance(following, ast.Expr)
        ]
    assert len(names) > 10
    assert bare == []
