"""Run the notebooks that changed, then build the book's web site.

The build folder holds `src` (the staged sources, with executed notebooks), `runs` (each notebook's
last outputs) and `html` (the site).
"""

import argparse
import os
import shutil
import sys
import tempfile
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path

import yaml
from joblib import cpu_count

from tools import ROOT
from tools.command import add_build_dir, reported
from tools.decks import write_decks
from tools.errors import BuildError
from tools.execution import DATA, LIBRARY, SIMULATION, Runner, digest_inputs
from tools.pages import make_page, remarks
from tools.search_index import write_search_index
from tools.solutions import prove_solutions, with_solutions_as_cells
from tools.staging import (
    find_pages,
    has_code,
    outline_other_pages,
    read_page,
    stage,
    toc_files,
    write_page,
)


def prepare_sources(
    root: Path,
    build: Path,
    names: list[str],
    parameters: Mapping[str, object],
    jobs: int | None = None,
    address: str = "",
    simulated_gpu: bool = False,
) -> None:
    """Fill ``build / "src"`` with the named pages (by default all), executed."""
    pages = find_pages(root, names)
    notebooks = [page for page in pages if has_code(page)]
    staged, cache = build / "src", build / "runs"
    if not cache.is_dir() and (staged.exists() or (build / "html").exists()):
        raise BuildError(f"{build} has a src or html folder that is not this tool's to replace.")
    cache.mkdir(parents=True, exist_ok=True)
    stage(root, staged, address)
    if names:
        outline_other_pages(root, staged, pages)

    cores = cpu_count()
    jobs = max(1, min(jobs or cores, len(notebooks)))
    runner = Runner(
        root=root,
        cache=cache,
        working_directory=staged / "notebooks",
        parameters=parameters,
        library_digest=digest_inputs(root, LIBRARY + SIMULATION if simulated_gpu else LIBRARY),
        data_digest=digest_inputs(root, DATA),
        threads=os.environ.get("OMP_NUM_THREADS") or str(max(1, cores // jobs)),
        simulated_gpu=simulated_gpu,
    )
    failures = []
    pool = ThreadPoolExecutor(jobs)
    try:
        tasks = {pool.submit(_stage_notebook, path, runner, staged): path for path in notebooks}
        for task in as_completed(tasks):
            path = tasks[task]
            try:
                report = task.result()
            except BuildError as error:
                report = "FAILED"
                failures.append(f"{path.parent.name}/{path.name} failed. {error}")
            print(f"{path.stem:<28}{report}", flush=True)
    finally:
        pool.shutdown(cancel_futures=True)
    if failures:
        raise BuildError("\n\n".join(sorted(failures)))


def build_html(build: Path) -> None:
    """Build the site from nothing, so that no stale page stays and no warning is skipped."""
    from jupyter_book.sphinx import build_sphinx

    staged, html = build / "src", build / "html"
    if html.exists():
        shutil.rmtree(html)
    with tempfile.TemporaryDirectory() as doctrees:
        status = build_sphinx(
            staged,
            html,
            doctreedir=doctrees,
            noconfig=True,
            path_config=staged / "_config.yml",
            confoverrides={
                "external_toc_path": (staged / "_toc.yml").as_posix(),
                "latex_individualpages": False,
            },
            quiet=True,
            warningiserror=True,
            keep_going=True,
        )
    if status != 0:
        raise BuildError("The site did not build: Sphinx's warnings above count as errors.")
    write_search_index(html, toc_files(yaml.safe_load((staged / "_toc.yml").read_bytes())))


def _stage_notebook(path: Path, runner: Runner, staged: Path) -> str:
    """Write one executed page; return its entry in the log."""
    source = with_solutions_as_cells(read_page(path))
    run = runner.run(path.stem, source)
    page = make_page(source, run.notebook)
    prove_solutions(page)
    write_page(staged, path, page)
    cost = f"{run.seconds:6.1f} s"
    if run.peak_bytes is not None:
        cost += f"{run.peak_bytes / 1e6:7.0f} MB"
    if run.reused:
        return f"{cost}  (unchanged, not run)"
    return "\n    ".join([cost, *remarks(run.notebook)])


@reported
def main(argv: list[str] | None) -> str:
    """The command line."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "pages",
        nargs="*",
        metavar="PAGE",
        help="build only these, such as 03_bpr or notation; the rest become outlines",
    )
    add_build_dir(parser)
    parser.add_argument("--device", help="for the notebooks that have a `device` parameter")
    parser.add_argument("--dataset", help="for the notebooks that have a `dataset` parameter")
    parser.add_argument("--jobs", type=int, help="notebooks run at once (default: one a core)")
    parser.add_argument(
        "--fallback-address",
        default="",
        metavar="URL",
        help="the repository for the Binder button, while _config.yml names none",
    )
    args = parser.parse_args(argv)

    build = args.build_dir
    parameters = {name: value for name in ("dataset", "device") if (value := getattr(args, name))}
    prepare_sources(ROOT, build, args.pages, parameters, args.jobs, args.fallback_address)
    build_html(build)
    write_decks(build / "src" / "notebooks", build / "html" / "slides", in_book=True)
    return f"The book is at {(build / 'html' / 'index.html').as_uri()}"


if __name__ == "__main__":
    sys.exit(main())
