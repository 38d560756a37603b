"""Run sections of the benchmark and print their figures."""

import argparse
from collections.abc import Sequence
from pkgutil import resolve_name

from benchmarks import record
from benchmarks.timing import threads
from duple_lite.devices import choose_device
from duple_lite.errors import InputError

SECTIONS = {
    "training": "duple_training:measure",
    "large-batch": "duple_training:large_batch",
    "catalogue": "catalogue:measure",
    "interactions": "scale:interactions",
    "large": "scale:large",
    "large-every-user": "scale:large_for_every_user",
    "top-ten": "top_ten:measure",
    "measuring": "measuring:measure",
    "recf": "recf_sweep:measure",
    "features": "features:measure",
    "start-up": "command_line:start_up",
    "commands": "command_line:commands",
    "reading": "own_data:reading",
    "recommending": "own_data:recommending",
    "serving": "serving:measure",
    "serving-shapes": "serving:shapes",
    "gpu": "gpu:measure",
}
ONLY_BY_NAME = ["large-every-user"]


def main(arguments: Sequence[str] | None = None) -> None:
    """Parse the options, and report each section as it ends."""
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    add = parser.add_argument
    choice = f"any of {', '.join(SECTIONS)} (default: all but {', '.join(ONLY_BY_NAME)})"
    add("sections", nargs="*", metavar="SECTION", help=choice)
    add("--device", default="auto", help="auto, cpu, cuda or cuda:N")
    add("--threads", type=int, default=1, metavar="N", help="of the CPU (default: 1)")
    add("--record", action="store_true", help="keep the figures in data/benchmarks")
    options = parser.parse_args(arguments)
    if unknown := [name for name in options.sections if name not in SECTIONS]:
        parser.error(f"there is no section {unknown[0]!r}. Choose {choice}.")
    if options.threads < 1:
        parser.error("--threads must be at least 1.")
    try:
        device = choose_device(options.device)
    except InputError as error:
        parser.error(str(error))
    for name in options.sections or [name for name in SECTIONS if name not in ONLY_BY_NAME]:
        measure = resolve_name(f"benchmarks.{SECTIONS[name]}")
        with threads(options.threads):
            record.report(name, measure(device), device, keep=options.record)


if __name__ == "__main__":
    main()
