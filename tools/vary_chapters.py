"""Run the chapters as a reader might: at other seeds, and on small files of their own.

No site is built, since the prose describes the published run.
"""

import argparse
import sys
from pathlib import Path

import duple_lite as dl
from tools import ROOT
from tools.build_book import prepare_sources
from tools.command import add_build_dir, reported
from tools.errors import BuildError
from tools.execution import declared, digest_inputs, read_notebook
from tools.staging import find_pages

SEEDS = [7, 42]
VIEWERS, FILMS = 150, 600


def write_files(folder: Path) -> dict[str, object]:
    """Write a film club's two files, and return the parameters that read them.

    The ratings are a corner of MovieLens, under other ids and headings. Some of the films in the
    catalogue have no rating, and some viewers like too few films to be evaluated.
    """
    data = dl.load("ml-small-2016")
    table = data.ratings.assign(
        viewer=lambda rows: "viewer-" + data.users[rows["user"]],
        film=lambda rows: "film-" + data.items.index[rows["item"]],
    )
    films = table["film"].value_counts().index[: 2 * FILMS : 2]
    table = table[table["film"].isin(films) & (table["user"] < VIEWERS)]
    catalogue = data.items.set_axis("film-" + data.items.index).loc[films, ["title", "text"]]

    folder.mkdir(parents=True, exist_ok=True)
    ratings, items = folder / "ratings.csv", folder / "films.csv"
    table[["viewer", "film", "rating", "time"]].to_csv(ratings, index=False)
    catalogue.rename(columns={"text": "keywords"}).to_csv(items, index_label="film")
    reading = {"user_column": "viewer", "item_column": "film", "like_from": 3.5}
    return {"dataset": str(ratings), "items_file": str(items), "reading": reading}


@reported
def main(argv: list[str] | None) -> str:
    """The command line."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pages", nargs="*", metavar="PAGE", help="run only these, such as 03_bpr")
    add_build_dir(parser)
    about = f"the seeds to try, if any (default: {' '.join(map(str, SEEDS))})"
    parser.add_argument("--seeds", nargs="*", type=int, default=SEEDS, metavar="N", help=about)
    parser.add_argument("--no-files", action="store_true", help="try the seeds alone")
    parser.add_argument("--jobs", type=int, help="notebooks run at once (default: one a core)")
    args = parser.parse_args(argv)

    pages = [page for page in find_pages(ROOT, args.pages) if page.suffix == ".ipynb"]
    build = args.build_dir / "variations"
    variations: dict[str, dict[str, object]] = {f"seed-{n}": {"seed": n} for n in args.seeds}
    if not args.no_files:
        # A saved run is known by its parameters, so other files need another path.
        edition = digest_inputs(ROOT, ("tools/vary_chapters.py",))[:8]
        variations["own-files"] = write_files(build / f"files-{edition}")

    runs, failures = 0, []
    for label, parameters in variations.items():
        if names := [page.stem for page in pages if declared(parameters, read_notebook(page))]:
            print(f"With {label}:", flush=True)
            runs += len(names)
            try:
                prepare_sources(ROOT, build / label, names, parameters, args.jobs)
            except BuildError as error:
                failures.append(f"With {label}:\n{error}")
    if failures:
        raise BuildError("\n\n".join(failures))
    if not runs:
        raise BuildError("Nothing was run. A page needs a `seed` or a `dataset` parameter to vary.")
    return "Every chapter ran to its end."


if __name__ == "__main__":
    sys.exit(main())
