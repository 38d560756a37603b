"""A small run of each model, kept with its ``revision``, so that changed results are noticed.

After raising a model's revision, ``python -m tests.models.golden`` keeps its new run. It never
replaces the run of a revision that is already kept.
"""

import json
from pathlib import Path

import numpy as np

import duple_lite as dl
from duple_lite.experiments.records import rounded
from duple_lite.models import MODELS, model_class
from tests.planted import planted, quick

PATH = Path(__file__).with_name("golden.json")
# Everything that is on by default or in a recipe takes part: AMR's adversary starts at once.
CHANGES = {"epochs": 3, "penalty": 0.01, "learning_rate": 0.003, "warm_up": 1, "phase_sweeps": 1}


def run(name, data):
    """The losses of a short run, and some of the scores that it ends with."""
    report = dl.evaluate(name, data, **quick(name, **CHANGES))
    table = report.model.recommend(["u001", "u030"], len(data.items))
    scores = np.quantile(table["score"].astype(float), [0, 0.25, 0.5, 0.75, 1]).tolist()
    first = table.query("user == 'u001'").sort_values("item")["score"][:5].astype(float).tolist()
    return rounded([*report.history["loss"], *scores, *first], 6)


def kept():
    return json.loads(PATH.read_text("utf-8")) if PATH.exists() else {}


if __name__ == "__main__":
    runs, data = kept(), planted()
    for name in MODELS:
        revision = model_class(name).revision
        if runs.get(name, {}).get("revision", 0) < revision:
            runs[name] = {"revision": revision, "figures": run(name, data)}
            print(f"Kept the run of {name}, revision {revision}.")
    lines = [f"{json.dumps(name)}: {json.dumps(each)}" for name, each in runs.items()]
    PATH.write_text("{\n" + ",\n".join(lines) + "\n}\n", "utf-8")
