"""Run a notebook's code with papermill, unless an earlier run still holds."""

import hashlib
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from tools import ROOT
from tools.errors import BuildError

# Besides its own code and parameters, what a notebook's outputs depend on. It can reach DATA only
# by `shipped` or a path that leaves its folder, so a new record reruns only such chapters.
LIBRARY = ("duple_lite/**/*.py", "duple_lite/**/templates/*", "requirements.txt")
DATA = ("data/*/**/*",)
LEAVES_FOLDER = re.compile(r"""\.\.[/"']|\.parents?\b|\bshipped\(""")
SIMULATION = ("tools/simulated_gpu.py",)
SET_UP = "colab-set-up"
KERNEL = "duple-lite-book"
THREAD_VARIABLES = ("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS")
GUARD = "as_published"
# Ends a run with the default parameters, so that a guard which is always off fails the build.
PROOF = f"""\
if not {GUARD}:
    import torch

    on_a_card = globals().get("device") == "auto" and torch.cuda.is_available()
    assert on_a_card, "This is the published run, but {GUARD} is false: no claim was checked."
"""


@dataclass(frozen=True)
class Run:
    """The executed code cells of a notebook, and what executing them cost."""

    notebook: NotebookNode
    seconds: float
    peak_bytes: int | None
    reused: bool


@dataclass(frozen=True)
class Runner:
    """Runs the notebooks of the tree ``root`` and keeps the results in ``cache``."""

    root: Path
    cache: Path
    working_directory: Path
    parameters: Mapping[str, object]
    library_digest: str
    data_digest: str
    threads: str
    simulated_gpu: bool = False

    def run(self, name: str, source: NotebookNode) -> Run:
        """Return the outputs of ``source``, executing it if anything they depend on changed."""
        code = _code_only(source)
        parameters = declared(self.parameters, code)
        sources = [cell.source for cell in code.cells]
        data = self.data_digest if any(map(LEAVES_FOLDER.search, sources)) else None
        key = _digest([sources, parameters, self.library_digest, data])
        path = self.cache / f"{name}.ipynb"

        reused = path.exists() and json.loads(path.read_bytes())["metadata"]["run"]["key"] == key
        if reused:
            executed = nbformat.read(path, as_version=4)
        else:
            executed = self._execute(code, parameters)
            executed.metadata.run["key"] = key
            partial = path.with_suffix(".partial")
            nbformat.write(executed, partial)
            partial.replace(path)
        return Run(executed, executed.metadata.run.seconds, executed.metadata.run.peak, reused)

    def _execute(self, code: NotebookNode, parameters: dict[str, object]) -> NotebookNode:
        if proves := _must_check_claims(code, parameters):
            code.cells.append(nbformat.v4.new_code_cell(PROOF))
        with tempfile.TemporaryDirectory() as folder:
            scratch = Path(folder)
            before, after, log = scratch / "in.ipynb", scratch / "out.ipynb", scratch / "log"
            nbformat.write(code, before)
            _write_kernelspec(scratch / "kernels" / KERNEL, self.simulated_gpu)
            (scratch / "matplotlibrc").write_text("figure.hooks: tools.type_size:record\n")
            command = [
                *(sys.executable, "-m", "papermill", str(before), str(after)),
                *("--kernel", KERNEL, "--cwd", str(self.working_directory)),
                *("--parameters_yaml", json.dumps(parameters)),
                *("--no-progress-bar", "--no-request-save-on-cell-execute"),
                *("--autosave-cell-every", "0"),
            ]
            start = time.perf_counter()
            peak = _run_measured(command, self._environment(scratch), log)
            seconds = time.perf_counter() - start

            if not after.exists():
                tail = log.read_text("utf-8", errors="replace").strip().splitlines()[-5:]
                raise BuildError("\n".join(["The kernel died or did not start:", *tail]))
            executed = nbformat.read(after, as_version=4)
        executed.cells = [cell for cell in executed.cells if cell.cell_type == "code"]
        # papermill's exit status also counts the errors that `raises-exception` allows.
        for cell in executed.cells:
            if cell.metadata.papermill.status != "completed":
                raise BuildError(describe_failure(cell))
        if proves:
            executed.cells.pop()
        executed.metadata["run"] = {"seconds": seconds, "peak": peak}
        return executed

    def _environment(self, scratch: Path) -> dict[str, str]:
        """This interpreter, this tree's library, and none of the user's own settings."""
        return {
            **os.environ,
            **dict.fromkeys(THREAD_VARIABLES, self.threads),
            "PATH": _prepend(Path(sys.executable).parent, "PATH"),
            "PYTHONPATH": _prepend(self.root, "PYTHONPATH") + f"{os.pathsep}{ROOT}",
            "JUPYTER_PATH": str(scratch),
            "IPYTHONDIR": str(scratch),
            "MATPLOTLIBRC": str(scratch),
            "MPLBACKEND": "module://matplotlib_inline.backend_inline",
            "TQDM_DISABLE": "1",
        }


def read_notebook(path: Path) -> NotebookNode:
    """A notebook's source."""
    try:
        return nbformat.read(path, as_version=4)
    except (ValueError, nbformat.ValidationError) as error:
        raise BuildError(f"It is not a valid notebook: {error}") from error


def cells_to_run(notebook: NotebookNode) -> list[NotebookNode]:
    """The code cells, less the set-up for Colab, so that a new address reruns nothing."""
    return [c for c in notebook.cells if c.cell_type == "code" and SET_UP not in tags(c)]


def digest_inputs(root: Path, patterns: tuple[str, ...]) -> str:
    """Hash the files that match, and the way that notebooks are run."""
    paths = sorted(path for pattern in patterns for path in root.glob(pattern) if path.is_file())
    contents = {
        path.relative_to(root).as_posix(): hashlib.sha256(path.read_bytes()).hexdigest()
        for path in paths
    }
    return _digest([contents, Path(__file__).read_text("utf-8")])


def describe_failure(cell: NotebookNode) -> str:
    """The start of a cell that failed, then its traceback without colour codes."""
    errors = [output for output in cell.outputs if output.output_type == "error"]
    traceback = "\n".join(errors[0].traceback) if errors else "The cell did not finish."
    return f"{quote(cell)}\n" + re.sub(r"\x1b\[[0-9;]*m", "", traceback)


def quote(cell: NotebookNode) -> str:
    """Enough of a cell to find it by."""
    lines = [f"    {line}" for line in cell.source.splitlines()[:3]]
    return "\n".join(["In the cell that begins", *lines])


def tags(cell: NotebookNode) -> list[str]:
    """The tags of a cell."""
    return cell.metadata.get("tags", [])


def _code_only(source: NotebookNode) -> NotebookNode:
    """The code cells, with only the tags that papermill must see."""
    cells = [
        nbformat.v4.new_code_cell(
            cell.source,
            metadata={"tags": sorted({"parameters", "raises-exception"} & set(tags(cell)))},
        )
        for cell in cells_to_run(source)
    ]
    kernelspec = {"name": KERNEL, "display_name": KERNEL, "language": "python"}
    return nbformat.v4.new_notebook(cells=cells, metadata={"kernelspec": kernelspec})


def declared(parameters: Mapping[str, object], notebook: NotebookNode) -> dict[str, object]:
    """Those of ``parameters`` that the notebook's `parameters` cell assigns."""
    source = "\n".join(cell.source for cell in notebook.cells if "parameters" in tags(cell))
    names = re.findall(r"^(\w+)\s*[:=]", source, flags=re.MULTILINE)
    return {name: value for name, value in parameters.items() if name in names}


def _must_check_claims(code: NotebookNode, parameters: dict[str, object]) -> bool:
    """Whether the notebook has claims about the published run, and this is that run."""
    guarded = any(GUARD in cell.source for cell in code.cells)
    return guarded and parameters in ({}, {"device": "cpu"}, {"device": "auto"})


def _write_kernelspec(folder: Path, simulated_gpu: bool) -> None:
    argv = [sys.executable, "-m", "ipykernel_launcher", "-f", "{connection_file}"]
    argv.append("--InlineBackend.figure_formats=retina")
    if simulated_gpu:
        argv.append("--IPKernelApp.extra_extensions=tools.simulated_gpu")
    folder.mkdir(parents=True)
    spec = {"argv": argv, "display_name": KERNEL, "language": "python"}
    (folder / "kernel.json").write_text(json.dumps(spec))


def _run_measured(command: list[str], environment: dict[str, str], log: Path) -> int | None:
    """Run a command; return the peak bytes of its largest process, where the system tells."""
    with (
        log.open("wb") as output,
        subprocess.Popen(command, env=environment, stdout=output, stderr=output) as process,
    ):
        if sys.platform == "win32":
            return None
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        return usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)


def _prepend(folder: Path, variable: str) -> str:
    return os.pathsep.join(filter(None, [str(folder), os.environ.get(variable)]))


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()
