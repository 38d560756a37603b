import ast
import re
import shlex

import pytest

import duple_lite as dl
from duple_lite import cli
from duple_lite.data.reading.options import READING


@pytest.fixture
def save(tmp_path):
    """Text or bytes as a file. Anything else stays as it is."""

    def save(name, content):
        if not isinstance(content, str | bytes):
            return content
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return save


@pytest.fixture
def load(save):
    def load(ratings, items=None, **options):
        return dl.load(save("r.csv", ratings), save("i.csv", items), quiet=True, **options)

    return load


@pytest.fixture
def follow(load, tmp_path, capsys):
    """Answer each question by copying its advice, in Python and on the command line.

    Each of ``answers`` is how the chosen line of a message starts. No other question may come.
    """

    def advice(message, answer):
        lines = [line for line in message.splitlines() if line.startswith(f"  {answer}")]
        assert lines, message
        return re.search(r": (--.*), or dl\.load\(\.\.\., (\w+)=(.*)\)$", lines[0]).groups()

    def follow(ratings, items=None, answers=()):
        options = {}
        for answer in answers:
            with pytest.raises(dl.InputError) as asked:
                load(ratings, items, **options)
            _, name, value = advice(str(asked.value), answer)
            options[name] = ast.literal_eval(value)
        data = load(ratings, items, **options)

        line = ["stats", str(tmp_path / "r.csv")] + ["--items", str(tmp_path / "i.csv")] * bool(
            items
        )
        for answer in answers:
            assert cli.main(line) == 2
            flag, name, _ = advice(capsys.readouterr().err, answer)
            assert name in READING
            line += shlex.split(flag)
        assert cli.main(line) == 0
        assert capsys.readouterr().err == data.summary + "\n"
        return data

    return follow
