"""The subcommands' options."""

import argparse
import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

from duple_lite.cli import commands
from duple_lite.data.reading.options import READING
from duple_lite.models import MODELS
from duple_lite.settings import NEGATIVES, SPLITS, Range

DEVICE: dict[str, Any] = {
    "default": "auto",
    "metavar": "NAME",
    "help": "cpu, cuda, cuda:N, or auto for CUDA where there is a usable card (default: auto)",
}


def parser() -> argparse.ArgumentParser:
    """The whole command line. What it parses has the subcommand's function as ``run``."""
    whole = argparse.ArgumentParser(
        prog="duple-lite", description="Train, measure and use the book's recommenders."
    )
    parsers = whole.add_subparsers(required=True, metavar="COMMAND")

    def command(run: Callable[..., int | None], *groups: Callable[[Any], None]) -> None:
        added = parsers.add_parser(run.__name__, help=run.__doc__, description=run.__doc__)
        added.set_defaults(run=run)
        for group in groups:
            group(added)

    testing = (_data_options, _training_options, _protocol_options)
    command(commands.datasets)
    command(commands.sample, _sample_options)
    command(commands.stats, _data_options, _json)
    command(commands.evaluate, _model("duple"), *testing, _json)
    command(commands.tune, _model("duple"), *testing, _tune_options, _json)
    command(commands.compare, *testing, _compare_options)
    command(commands.fit, _model("duple-plus"), _data_options, _training_options, _fit_options)
    command(commands.recommend, _saved_model, _recommend_options, _list_options)
    command(commands.similar, _saved_model, _similar_options, _list_options)
    command(commands.score, _saved_model, _score_options)
    command(commands.reproduce, _reproduce_options)
    return whole


def _value(text: str) -> Any:
    try:
        return json.loads(text)
    except ValueError:
        return text


def _setting(text: str) -> tuple[str, Any]:
    name, equals, value = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"write it as NAME=VALUE, not {text!r}")
    return name.replace("-", "_"), _value(value)


def _range(text: str) -> tuple[str, Any]:
    name, values = _setting(text)
    try:
        if ":" not in str(values):
            return name, [_value(each) for each in text.partition("=")[2].split(",")]
        low, high = map(json.loads, values.split(":"))
        return name, Range(low, high, log=low > 0)
    except (ValueError, TypeError) as error:
        raise argparse.ArgumentTypeError(
            f"write it as NAME=LOW:HIGH or NAME=A,B,C, not {text!r}"
        ) from error


def _json(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON")


def _model(default: str) -> Callable[[argparse.ArgumentParser], Any]:
    about = f"one of {', '.join(MODELS)} (default: {default})"
    return lambda parser: parser.add_argument(
        "--model", default=default, metavar="NAME", help=about
    )


def _sample_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR", help="where to save the files")


def _data_options(parser: argparse.ArgumentParser) -> None:
    what = "a ratings file, or a name from `duple-lite datasets`"
    parser.add_argument("data", metavar="DATA", help=what)
    group = parser.add_argument_group("your own data", "What is not given is worked out.")
    for name, details in READING.items():
        group.add_argument(f"--{name.replace('_', '-')}", **details)


def _training_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    if parser.prog.endswith("compare"):
        add("--seeds", type=int, metavar="N", help="runs of each model (default: 5)")
    else:
        add("--seed", type=int, metavar="N", help="fixes the split and the training (default: 0)")
    add("--epochs", type=int, metavar="N", help="the most passes over the data")
    add("--negatives", choices=NEGATIVES, help="how training draws them (default: uniform)")
    repeated: dict[str, Any] = {"action": "append", "default": [], "metavar": "NAME=VALUE"}
    add("--set", type=_setting, help="any other setting; may be repeated", **repeated)
    add("--validation", metavar="FILE", help="your own ratings to make choices on")
    add("--choose-by", metavar="FIGURE", help='what validation goes by, such as "full recall@20"')
    add("--device", **DEVICE)


def _protocol_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("how to test").add_argument
    add("--test", metavar="FILE", help="your own ratings to test on; DATA is then for training")
    add("--split", choices=SPLITS, help="what to hold out of DATA otherwise (default: random)")
    about = "for --split time: two shares of the ratings, or two dates (default: 0.8 0.9)"
    add("--cuts", nargs=2, type=_value, metavar="CUT", help=about)
    add("-k", nargs="+", type=int, metavar="N", help="cut-offs (default: 10)")
    about = "learn again before the test, from training and validation together"
    add("--refit", action="store_true", help=about)


def _search_options(parser: argparse.ArgumentParser, trials: int) -> Callable[..., Any]:
    add = parser.add_argument_group("tuning").add_argument
    add("--trials", type=int, metavar="N", help=f"settings to try for a model (default: {trials})")
    add("--widen", action="store_true", help="widen a range when its edge wins")
    add("--jobs", type=int, metavar="N", help="runs at once (default: 1)")
    add("--out", type=Path, metavar="DIR", help="keep the trials here, so that it can resume")
    return add


def _tune_options(parser: argparse.ArgumentParser) -> None:
    about = "search a setting from LOW:HIGH, or among A,B,C; may be repeated"
    add = _search_options(parser, 20)
    add("--range", type=_range, action="append", default=[], metavar="NAME=VALUES", help=about)


def _compare_options(parser: argparse.ArgumentParser) -> None:
    _search_options(parser, 0)
    add, form = parser.add_argument, parser.add_mutually_exclusive_group().add_argument
    several: dict[str, Any] = {"nargs": "+", "action": "extend", "metavar": "NAME"}
    add("--model", required=True, help=f"any of {', '.join(MODELS)}", **several)
    add("--against", metavar="NAME", help="the model to compare with (default: the first)")
    add("--metric", help='columns, such as "full map@10" (default: recall and NDCG)', **several)
    form("--csv", action="store_true", help="print every figure and difference as CSV")
    form("--latex", action="store_true", help="print a table for LaTeX's booktabs")


def _fit_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="where to save it")


def _saved_model(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR", help="a folder that `fit` wrote")
    parser.add_argument("--device", **DEVICE)


def _list_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--no-reasons", dest="reasons", action="store_false", help="leave them out, to save time")
    add("--csv", action="store_true", help="print CSV, in UTF-8")


def _recommend_options(parser: argparse.ArgumentParser) -> None:
    add, who = parser.add_argument, parser.add_mutually_exclusive_group().add_argument
    who("--user", metavar="ID", help="the user to recommend to")
    who("--all", action="store_true", help="recommend to every user")
    about = "what --user, or else a new user, has just liked: titles or ids, the earliest first"
    add("--liked", nargs="+", metavar="ITEM", help=about)
    add("--candidates", nargs="+", metavar="ITEM", help="rank only these titles or ids")
    add("--exclude", nargs="+", default=[], metavar="ITEM", help="titles or ids to leave out")
    add("--new-items", nargs="+", metavar="TEXT", help="rank these texts in place of the catalogue")
    add("-k", type=int, metavar="N", help="items for each user (default: 10, or all candidates)")


def _similar_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("item", nargs="+", metavar="ITEM", help="titles or ids, each of which gets a list")
    add("-k", type=int, default=10, metavar="N", help="items in each list (default: 10)")


def _score_options(parser: argparse.ArgumentParser) -> None:
    several: dict[str, Any] = {"nargs": "+", "required": True, "metavar": "ID"}
    parser.add_argument("--user", help="one user, or one for each item", **several)
    parser.add_argument("--item", help="one item, or one for each user", **several)


def _reproduce_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "target",
        metavar="TARGET",
        help="quick, recf, duple, duple-sweeps or duple-diagnostic; all for those five; "
        "recf-full or duple-full for the papers' largest data; duple-search, recf-search or "
        "recf-labels for the full search",
    )
    add("--data", metavar="NAME", help="run on this named data set alone")
    add("--model", metavar="NAME", help="only this model's runs")
    add("--recipe", metavar="NAME", help="only this recipe's runs, such as in-batch or literal")
    add("--out", type=Path, metavar="DIR", help="the records' folder (default: data/results)")
    add("--jobs", type=int, default=1, metavar="N", help="runs at once (default: 1)")
    add("--scheduler", metavar="ADDRESS", help="hand the runs to this Dask cluster")
    add("--seed", type=int, default=0, metavar="N", help="fixes the sample of --check")
    add("--device", **DEVICE)
    mode = parser.add_mutually_exclusive_group().add_argument
    mode("--dry-run", action="store_true", help="count current, outdated and missing records")
    mode("--check", action="store_true", help="rerun a sample, and fail where a record is off")
