"""Run the chapters that have slides, and write their decks to a folder that can travel alone."""

import argparse
import sys
from pathlib import Path

from tools import ROOT
from tools.build_book import prepare_sources
from tools.command import absolute, add_build_dir, reported
from tools.decks import lectures, write_decks


def build_slides(build: Path, out: Path) -> None:
    """Run the lectures that the book's ``build`` folder has not run yet, and write their decks."""
    prepare_sources(ROOT, build, [path.stem for path in lectures(ROOT / "notebooks")], {})
    write_decks(build / "src" / "notebooks", out)


@reported
def main(argv: list[str] | None) -> str:
    """The command line."""
    parser = argparse.ArgumentParser(description=__doc__)
    add_build_dir(parser)
    parser.add_argument("--out", type=absolute, help="default: slides, in the build folder")
    args = parser.parse_args(argv)

    out = args.out or args.build_dir / "slides"
    build_slides(args.build_dir, out)
    return f"The slides are at {(out / 'index.html').as_uri()}"


if __name__ == "__main__":
    sys.exit(main())
