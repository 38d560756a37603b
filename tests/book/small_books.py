"""The parts that a test's small book takes from the real one."""

import shutil

from tools import ROOT


def copy_settings_and_styles(root):
    for name in ("_static", "_templates"):
        shutil.copytree(ROOT / "book" / name, root / "book" / name)
    for name in ("_config.yml", "book/references.bib"):
        shutil.copy(ROOT / name, root / name)


def question(*verdicts):
    """A quiz question's cell, with an option for each verdict."""
    options = [
        f"<details>\n<summary>{'ABCD'[n]}. <code>a</code> is $x_{n}$.</summary>\n\n"
        f"> **{verdict}.** Reason {n}.\n\n</details>"
        for n, verdict in enumerate(verdicts)
    ]
    return "\n\n".join(["**Question 1.** Why?", *options])
