"""Runs in threads do not disturb one another, on the CPU or on a card."""

from concurrent.futures import ThreadPoolExecutor

import pytest

import duple_lite as dl
from duple_lite.models import MODELS
from tests.devices import uses
from tests.models.own import Plain, Table
from tests.planted import quick


def check_threads(names, data, device):
    def run(name, seed):
        report = dl.evaluate(name, data, **quick(name, seed=seed, device=device))
        uses.assert_on(device, report.model.network)
        report.summary()
        return report

    with ThreadPoolExecutor(4) as pool:
        together = list(pool.map(run, names, range(len(names))))
    for seed, name in enumerate(names):
        uses.assert_same_run(together[seed], run(name, seed))


def test_runs_in_threads_equal_runs_in_turn(data):
    check_threads(list(MODELS), data, "cpu")


@pytest.mark.gpu
def test_runs_in_threads_on_a_card_equal_runs_in_turn(data, card):
    check_threads([Plain, Table, "duple", "duple-plus", "dvmf", "recf"], data, card)
