"""The plan of a search, on made-up scores."""

import math
from dataclasses import replace

import numpy as np
import pytest

import duple_lite as dl
from duple_lite.models.duple import CovarianceSettings
from duple_lite.training.tuning import Plan, Trial

SPACE = {
    "learning_rate": dl.Range(1e-4, 1e-1),
    "blend": dl.Range(0.0, 1.0, log=False),
    "batch_size": dl.Range(64, 4096),
    "negatives": ["uniform", "in-batch"],
}


def search(trials=24, peak=0.003, space=SPACE, **more):
    def outcome(trial):
        score = -abs(math.log(trial.changes.get("learning_rate", 1) / peak))
        return replace(trial, scores=[score], score=score)

    plan = Plan(CovarianceSettings(), space, trials, **more)
    return plan, plan.follow(outcome)


def test_it_starts_from_the_defaults_stays_in_the_space_and_closes_in():
    plan, state = search()
    tried = [trial.changes for trial in state.done]
    assert [trial.number for trial in state.done] == list(range(24))
    assert tried[0] == {name: getattr(CovarianceSettings(), name) for name in SPACE}
    assert all(1e-4 <= each["learning_rate"] <= 0.1 and 0 <= each["blend"] <= 1 for each in tried)
    assert {each["batch_size"] for each in tried} <= {2**n for n in range(6, 13)}
    assert {each["negatives"] for each in tried} == {"uniform", "in-batch"}
    assert state.best.changes["learning_rate"] == pytest.approx(0.003, rel=0.25)
    distances = [-trial.score for trial in state.done]
    assert np.median(distances[8:]) < np.median(distances[:8])
    assert "learning_rate" not in plan.edges(state)


def test_a_longer_search_repeats_a_shorter_one_and_another_seed_does_not():
    longer = search()[1].done
    assert search(10)[1].done == longer[:10]
    assert search(10, seed=1)[1].done[1:] != longer[1:10]


def test_a_wave_waits_only_for_earlier_waves():
    plan, state = search(12)
    some = plan.follow(lambda trial: state.done[trial.number] if trial.number in range(6) else None)
    assert [trial.number for trial in some.waiting] == [6, 7]
    assert [trial.changes for trial in some.waiting] == [t.changes for t in state.done[6:8]]


def test_an_edge_is_flagged_or_else_widened_until_the_best_is_inside():
    space = {"learning_rate": dl.Range(1e-4, 1e-2)}
    plan, state = search(12, peak=0.2, space=space)
    assert plan.edges(state) == {"learning_rate": "high"}
    plan, state = search(12, peak=0.2, space=space, widen=True)
    assert not plan.edges(state)
    assert state.best.changes["learning_rate"] > 0.03


def test_the_end_of_what_a_setting_allows_is_no_edge():
    plan, state = search(space={"blend": SPACE["blend"]})
    state.done = [Trial(0, {"blend": 1.0}, score=1), Trial(1, {"blend": 0.5}, score=0)]
    assert not plan.edges(state)


def test_a_small_space_ends_when_it_is_used_up():
    assert len(search(space={"negatives": SPACE["negatives"]})[1].done) == 2


@pytest.mark.parametrize(
    ("scores", "hopeless"),
    [
        ([0.1] * 9, False),
        ([0.1] * 10, True),
        (np.linspace(0, 0.29, 10), False),
        ([0.35] * 10, False),
        ([0.35] * 15, True),
    ],
    ids=["too soon", "slow and flat", "slow but rising", "flat but not slow", "left behind"],
)
def test_a_trial_is_hopeless_only_if_it_is_both_slow_and_flat(scores, hopeless):
    trial = Trial(5, {}, leader=[0.1, 0.2, 0.3, 0.4, 0.5, 0.55, 0.5])
    assert trial.is_hopeless(list(scores)) == hopeless
