"""The ``duple-lite`` command. Each subcommand imports what it needs, so ``--help`` is instant."""

import io
import os
import sys
from collections.abc import Sequence

import duple_lite as dl
from duple_lite.cli.options import parser
from duple_lite.errors import DiskError, out_of_memory


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command and return its exit status: 2 for bad input, 1 for a run that failed."""
    options = parser().parse_args(arguments)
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
