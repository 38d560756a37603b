"""Only ``devices.py`` asks which device it is on, so a GPU has little code of its own."""

import ast
import re

import pytest

from tools import ROOT

LIBRARY = ROOT / "duple_lite"
ASKING = {"is_cpu", "is_cuda", "is_meta", "get_device", "cuda", "backends", "accelerator"}


def asks(node):
    match node:
        case ast.Attribute(value=owner, attr="type"):
            return not ast.unparse(owner).endswith("dtype")
        case ast.Attribute(value=owner, attr="index"):
            return ast.unparse(owner).endswith("device")
        case ast.Attribute(attr=name) | ast.alias(name=name) | ast.ImportFrom(module=str(name)):
            return name.rpartition(".")[2] in ASKING
        case ast.Constant(value=str(text)):
            return bool(re.fullmatch(r"cuda(:\d*)?", text)) or text in ASKING
        case ast.Compare(ops=[ast.Eq() | ast.NotEq() | ast.Is() | ast.IsNot()]):
            sides = map(ast.unparse, [node.left, *node.comparators])
            return any(re.search(r"(device\)?|CPU|'cpu')$", side) for side in sides)
        case ast.Compare():
            return "'cpu'" in ast.unparse(node)
    return False


def questions(source):
    return [ast.unparse(node) for node in ast.walk(ast.parse(source)) if asks(node)]


def test_no_module_but_devices_asks_which_device_it_is_on():
    found = {path: questions(path.read_text("utf-8")) for path in LIBRARY.rglob("*.py")}
    assert found.pop(LIBRARY / "devices.py")
    assert {path: asked for path, asked in found.items() if asked} == {}


@pytest.mark.parametrize(
    "source",
    [
        "a if x.is_cpu else b",
        "sizes[where.type]",
        "x.device.index",
        "x.device == y.device",
        "where is not devices.CPU",
        "'cpu' in str(where)",
        "name.startswith('cuda')",
        "torch.cuda.is_available()",
        "from torch.cuda import is_available",
        "getattr(x, 'is_cuda')",
    ],
)
def test_each_way_of_asking_is_noticed(source):
    assert questions(source)
