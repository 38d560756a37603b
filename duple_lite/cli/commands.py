"""What each subcommand does. Its docstring is its help."""

import argparse
import json
import sys
from typing import TYPE_CHECKING, Any

import duple_lite as dl
from duple_lite.data import named
from duple_lite.data.reading.options import READING
from duple_lite.files import as_csv, data_folder
from duple_lite.models import model_class
from duple_lite.settings import PATIENT_SECONDS

if TYPE_CHECKING:
    import pandas as pd

    from duple_lite.data.dataset import Dataset

_KEYWORDS = ["seed", "seeds", "device", "epochs", "negatives", "split", "cuts", "k", "choose_by"]
_KEYWORDS += ["refit", "trials", "widen", "jobs"]
_NOT_SETTINGS = ["model", "models", "data", "items", "validation", "test", "progress", "watch"]
_NOT_SETTINGS += ["space", "out"]


def datasets(options: argparse.Namespace) -> None:
    """List the named data sets, and which are on this machine."""
    for name, source in named.DATASETS.items():
        state = "ready" if named.is_available(name) else "to download"
        print(f"{name:21}{state:13}{source.description}{' (stand-in)' * source.stand_in}")
    print(f"\nData folder: {data_folder()}")


def sample(options: argparse.Namespace) -> None:
    """Save a small sample of MovieLens as five files, to try the other commands on."""
    from duple_lite.data.named.sample import write

    print(*write(options.folder), sep="\n")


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


def tune(options: argparse.Namespace) -> None:
    """Search a model's settings, by their results on validation alone."""
    keywords, space = _training(options), dict(options.range)
    search = dl.tune(options.model, _data(options), space=space, out=options.out, **keywords)
    print(json.dumps(search.summary()) if options.json else search)


def compare(options: argparse.Namespace) -> None:
    """Test several models on the same splits, with the same tuning, and table their differences."""
    from duple_lite.evaluation.protocol import Protocol
    from duple_lite.evaluation.tasks import Task

    keywords, data = _training(options), _data(options)
    # A slip in what to print must not wait for the runs.
    if options.against not in [None, *options.model]:
        raise dl.InputError(f"--against must be one of the models, not {options.against!r}.")
    first = options.model[0]
    Task.of(first, model_class(first), data, Protocol.among(keywords)[0]).columns(options.metric)
    table = dl.compare(options.model, data, out=options.out, **keywords)
    for name, search in table.searches.items():
        print(f"Chosen for {name}: {search.best}", file=sys.stderr)
    shown = (options.against, options.metric)
    if options.csv or options.latex:
        sys.stdout.buffer.write((table.csv if options.csv else table.latex)(*shown).encode())
    else:
        print(table.summary(*shown).to_string(), table.caption(options.against), sep="\n\n")


def fit(options: argparse.Namespace) -> None:
    """Learn from all of the data and save the model."""
    from duple_lite.storage import check_destination

    check_destination(options.out.expanduser())
    keywords = _training(options)
    dl.fit(options.model, _data(options), **keywords).save(options.out)
    print(f"Saved {options.model} in {options.out}")


def recommend(options: argparse.Namespace) -> None:
    """Recommend from a saved model, with reasons."""
    from tqdm import tqdm

    if options.all and options.liked:
        raise dl.InputError("--liked goes with one --user, or with none, and not with --all.")
    if not (options.all or options.liked) and options.user is None:
        raise dl.InputError("Say who to recommend to: give --user, --liked or --all.")
    model = dl.load_model(options.folder, device=options.device)
    user = model.likes.users if options.all else options.user
    names = ("liked", "candidates", "new_items", "exclude", "reasons")
    parts = model.stream(user, options.k, **{name: getattr(options, name) for name in names})
    if options.liked:
        understood = model.likes.items["title"].iloc[model.titles.rows(options.liked)]
        print(f"Liked: {'; '.join(understood)}", file=sys.stderr)
    shown = {"unit": " users", "delay": PATIENT_SECONDS, "disable": not options.all}
    with tqdm(total=len(model.likes.users), **shown) as bar:
        for number, table in enumerate(parts):
            _print_list(table, options.csv, is_first=not number)
            bar.update(table["user"].nunique())


def similar(options: argparse.Namespace) -> None:
    """List the items that go best with an item, from a saved duple-plus."""
    model = dl.load_model(options.folder, device=options.device)
    _print_list(model.similar(options.item, options.k, reasons=options.reasons), options.csv)


def score(options: argparse.Namespace) -> None:
    """Score pairs of a user and an item, from a saved model. It prints CSV."""
    import pandas as pd

    model = dl.load_model(options.folder, device=options.device)
    user, item = (each if len(each) > 1 else each[0] for each in (options.user, options.item))
    scores = pd.Series(model.score(user, item), dtype="float32")
    _print_list(pd.DataFrame({"user": user, "item": item, "score": scores}), csv=True)


def reproduce(options: argparse.Namespace) -> int:
    """Run a declared grid of experiments, keeping a record of each run. It resumes."""
    from duple_lite.experiments import command

    return command.reproduce(**{key: value for key, value in vars(options).items() if key != "run"})


def _print_list(table: "pd.DataFrame", csv: bool, is_first: bool = True) -> None:
    if csv:
        sys.stdout.buffer.write(as_csv(table, header=is_first).encode())
    elif not table.empty:
        # Reasons are as long as sentences, so each follows its row without being aligned.
        reasons = ["because", *table["because"]] if "because" in table else [""] * (len(table) + 1)
        aligned = table.drop(columns="because", errors="ignore")
        rows = aligned.to_string(index=False, float_format="{:.3f}".format)
        for row, because in zip(rows.split("\n"), reasons, strict=True):
            print(f"{row}  {because}".rstrip())
    elif is_first:
        print("There is no unrated item left to recommend.", file=sys.stderr)


def _data(options: argparse.Namespace) -> "Dataset":
    names = [*READING, "validation", "test"]
    given: dict[str, Any] = {name: getattr(options, name, None) for name in names}
    return dl.load(options.data, **given)


def _training(options: argparse.Namespace) -> dict[str, Any]:
    for name in [options.model] if isinstance(options.model, str) else options.model:
        model_class(name)  # a slip in a name should not wait for the data
    if taken := [name for name, _ in options.set if name in _NOT_SETTINGS]:
        raise dl.InputError(f"{taken[0]} is not one of a model's settings.")
    given = {name: getattr(options, name, None) for name in _KEYWORDS}
    return {name: value for name, value in given.items() if value is not None} | dict(options.set)
