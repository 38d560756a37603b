"""Run the chapters that have a `device` parameter on a simulated GPU.

No site is built, so that a simulated card's timings can never be published.
"""

import argparse
import sys

from tools import ROOT
from tools.build_book import prepare_sources
from tools.command import add_build_dir, reported
from tools.errors import BuildError
from tools.execution import declared, read_notebook
from tools.staging import find_pages

# The second card, so that a tensor sent to plain "cuda" lands on the wrong one.
PARAMETERS = {"device": "cuda:1"}


@reported
def main(argv: list[str] | None) -> str:
    """The command line."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pages", nargs="*", metavar="PAGE", help="run only these, such as 03_bpr")
    add_build_dir(parser)
    parser.add_argument("--jobs", type=int, help="notebooks run at once (default: one a core)")
    args = parser.parse_args(argv)

    notebooks = [page for page in find_pages(ROOT, args.pages) if page.suffix == ".ipynb"]
    names = [page.stem for page in notebooks if declared(PARAMETERS, read_notebook(page))]
    if not names:
        raise BuildError("None of these pages has a `device` parameter.")
    build = args.build_dir / "simulated-gpu"
    prepare_sources(ROOT, build, names, PARAMETERS, args.jobs, simulated_gpu=True)
    return "These chapters ran on a simulated GPU. That checks placement and values, not a card."


if __name__ == "__main__":
    sys.exit(main())
