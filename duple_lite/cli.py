"""The ``duple-lite`` command. Each subcommand imports what it needs, so ``--help`` is instant."""

import argparse
import io
import json
import os
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import duple_lite as dl
from duple_lite.data import named
from duple_lite.data.reading.options import READING
from duple_lite.errors import DiskError, out_of_memory
from duple_lite.files import data_folder
from duple_lite.models import MODELS, model_class
from duple_lite.settings import NEGATIVES

if TYPE_CHECKING:
    from duple_lite.data.dataset import Dataset

DEVICE: dict[str, Any] = {
    "default": "auto",
    "metavar": "NAME",
    "help": "cpu, cuda, cuda:N, or auto for CUDA where there is a usable card (default: auto)",
}


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command and return its exit status: 2 for bad input, 1 for a run that failed."""
    options = _parser().parse_args(arguments)
    _prepare_output()
    try:
        status = options.run(options)
        sys.stdout.flush()
    except (dl.InputError, dl.TrainingError) as error:
        print(f"duple-lite: {error}", file=sys.stderr)
        return 1 if isinstance(error, dl.TrainingError | DiskError) else 2
    except KeyboardInterrupt:
        return 130
    except (MemoryError, RuntimeError) as error:
        if not (message := out_of_memory(error)):
            raise
        print(f"duple-lite: {message}", file=sys.stderr)
        return 1
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Python flushes at exit
        if isinstance(error, BrokenPipeError):
            return 141
        print(f"duple-lite: {error}", file=sys.stderr)
        return 1
    return status or 0


def _prepare_output() -> None:
    """Make standard output write all that it is given, or else raise an error."""
    if not isinstance(sys.stdout, io.TextIOWrapper):
        return
    if isinstance(sys.stdout.buffer, io.RawIOBase):  # unbuffered, it drops what did not fit
        sys.stdout = io.TextIOWrapper(
            io.BufferedWriter(io.FileIO(sys.stdout.fileno(), "w", closefd=False)),
            sys.stdout.encoding,
            line_buffering=True,
        )
    sys.stdout.reconfigure(errors="backslashreplace")  # a terminal may lack a title's script


def datasets(options: argparse.Namespace) -> None:
    """List the named data sets, and which are on this machine."""
    for name, source in named.DATASETS.items():
        state = "ready" if named.is_available(name) else "to download"
        print(f"{name:21}{state:13}{source.description}{' (stand-in)' * source.stand_in}")
    print(f"\nData folder: {data_folder()}")


def stats(options: argparse.Namespace) -> None:
    """Count the users, items, likes and attributes. A named set has the paper's filter."""
    counts = _data(options).likes.stats()
    lines = [f"{name:13}{count:>10,}" for name, count in counts.items()]
    print(json.dumps(counts) if options.json else "\n".join(lines))


def evaluate(options: argparse.Namespace) -> None:
    """Hold out some of the data, train on the rest, and measure."""
    keywords = _training(options)
    report = dl.evaluate(options.model, _data(options), **keywords)
    print(json.dumps(report.summary()) if options.json else report)


def fit(options: argparse.Namespace) -> None:
    """Learn from all of the data and save the model."""
    from duple_lite.storage import check_destination

    check_destination(options.out.expanduser())
    keywords = _training(options)
    dl.fit(options.model, _data(options), **keywords).save(options.out)
    print(f"Saved {options.model} in {options.out}")


def recommend(options: argparse.Namespace) -> None:
    """Recommend from a saved model, with reasons."""
    model = dl.load_model(options.folder, device=options.device)
    user = model.likes.users if options.all else options.user
    asked = {name: getattr(options, name) for name in ("liked", "new_items", "exclude")}
    table = model.recommend(user, options.k, **asked)
    if options.liked:
        understood = model.likes.items["title"].iloc[model.titles.rows(options.liked)]
        print(f"Liked: {'; '.join(understood)}", file=sys.stderr)
    if options.csv:
        # A spreadsheet would run text that starts like a formula; the apostrophe keeps it text.
        text = ["user", "item", "title", "because"]
        table[text] = table[text].replace(r"^(?!-\d+$)([=+\-@\t\r])", r"'\1", regex=True)
        sys.stdout.buffer.write(table.to_csv(index=False).encode())
    elif table.empty:
        print("There is no unrated item left to recommend.", file=sys.stderr)
    else:
        # Reasons are as long as sentences, so each follows its row without being aligned.
        rows = table.drop(columns="because").to_string(index=False, float_format="{:.3f}".format)
        for row, because in zip(rows.split("\n"), ["because", *table["because"]], strict=True):
            print(f"{row}  {because}".rstrip())


def reproduce(options: argparse.Namespace) -> int:
    """Run a declared grid of experiments, keeping a record of each run. It resumes."""
    from duple_lite.experiments import command

    return command.reproduce(**{key: value for key, value in vars(options).items() if key != "run"})


def _data(options: argparse.Namespace) -> "Dataset":
    return dl.load(options.data, **{name: getattr(options, name) for name in READING})


def _training(options: argparse.Namespace) -> dict[str, Any]:
    model_class(options.model)  # a slip in the name should not wait for the data
    given = {name: getattr(options, name) for name in ("seed", "device", "epochs", "negatives")}
    if taken := [name for name, _ in options.set if name in ("model", "data", "progress", "watch")]:
        raise dl.InputError(f"{taken[0]} is not one of a model's settings.")
    keywords = {name: value for name, value in given.items() if value is not None}
    return {**keywords, **dict(options.set)}


def _setting(text: str) -> tuple[str, Any]:
    name, equals, value = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"write it as NAME=VALUE, not {text!r}")
    try:
        return name.replace("-", "_"), json.loads(value)
    except ValueError:
        return name.replace("-", "_"), value


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="duple-lite", description="Train, measure and use the book's recommenders."
    )
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def command(run: Callable[[argparse.Namespace], int | None]) -> argparse.ArgumentParser:
        added = commands.add_parser(run.__name__, help=run.__doc__, description=run.__doc__)
        added.set_defaults(run=run)
        return added

    command(datasets)
    counting, measuring, fitting = command(stats), command(evaluate), command(fit)
    for each in (counting, measuring, fitting):
        _data_options(each)
    _training_options(measuring, "duple", "any other setting, or a rating model's density")
    _training_options(fitting, "duple-plus", "any other setting")
    for each in (counting, measuring):
        each.add_argument("--json", action="store_true", help="print JSON")
    fitting.add_argument("--out", type=Path, required=True, metavar="DIR", help="where to save it")
    _recommend_options(command(recommend))
    _reproduce_options(command(reproduce))
    return parser


def _data_options(parser: argparse.ArgumentParser) -> None:
    what = "a ratings file, or a name from `duple-lite datasets`"
    parser.add_argument("data", metavar="DATA", help=what)
    group = parser.add_argument_group("your own data", "What is not given is worked out.")
    for name, details in READING.items():
        group.add_argument(f"--{name.replace('_', '-')}", **details)


def _training_options(parser: argparse.ArgumentParser, model: str, settings: str) -> None:
    add, models = parser.add_argument, ", ".join(MODELS)
    add("--model", default=model, metavar="NAME", help=f"one of {models} (default: {model})")
    add("--seed", type=int, metavar="N", help="fixes the split and the training (default: 0)")
    add("--epochs", type=int, metavar="N", help="the most passes over the data")
    add("--negatives", choices=NEGATIVES, help="how training draws them (default: uniform)")
    add(
        "--set",
        type=_setting,
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help=f"{settings}; may be repeated",
    )
    add("--device", **DEVICE)


def _recommend_options(parser: argparse.ArgumentParser) -> None:
    add, who = parser.add_argument, parser.add_mutually_exclusive_group(required=True).add_argument
    add("folder", metavar="DIR", help="a folder that `fit` wrote")
    who("--user", metavar="ID", help="the user to recommend to")
    who("--liked", nargs="+", metavar="ITEM", help="what a new user likes: titles or ids")
    who("--all", action="store_true", help="recommend to every user")
    add("--exclude", nargs="+", default=[], metavar="ITEM", help="titles or ids to leave out")
    add("--new-items", nargs="+", metavar="TEXT", help="rank these texts in place of the catalogue")
    add("-k", type=int, default=10, metavar="N", help="items for each user (default: 10)")
    add("--csv", action="store_true", help="print CSV, in UTF-8")
    add("--device", **DEVICE)


def _reproduce_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "target",
        metavar="TARGET",
        help="quick, recf, duple, duple-sweeps or duple-diagnostic; all for those five; "
        "recf-full or duple-full for the papers' largest data",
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
