"""Confidence and halting, as arithmetic."""

import random
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pice_core.evaluation.grading.jury import ALPHA, BETA, Jury, Tally, confidence

juries = st.builds(
    Jury,
    algorithm=st.sampled_from(["bayesian_sprt", "adts", "vec", "none"]),
    min_confidence=st.floats(0, 1),
    max_passes=st.integers(1, 10),
    seats=st.sampled_from([1, 2, 5]),
    entropy_floor=st.floats(0.001, 0.1),
)


def deliberate(jury, vote):
    tally = Tally()
    while True:
        votes = [vote() for _ in range(-(-jury.votes_wanted(tally) // jury.seats) * jury.seats)]
        tally = Tally(tally.passing + sum(votes), tally.failing + votes.count(False))
        if jury.halt(tally, jury.seats):
            return tally


@pytest.mark.parametrize(
    ("tally", "expected"),
    [((1, 0), 0.88), ((2, 0), 0.921), ((3, 1), 0.779), ((5, 1), 0.871), ((7, 1), 0.913), ((99, 0), 0.966)],
)
def test_confidence_has_its_published_values(tally, expected):
    assert confidence(*tally) == expected


@given(st.integers(0, 40), st.integers(0, 40))
def test_an_agreeing_vote_never_lowers_confidence(lead, dissenting):
    assert 0.5 <= confidence(dissenting + lead, dissenting) <= confidence(dissenting + lead + 1, dissenting) <= 0.966


@given(juries, st.randoms(use_true_random=False))
def test_every_jury_halts_within_its_passes_and_passes_nothing_unsure(jury, rng):
    tally = deliberate(jury, lambda: rng.random() < 0.7)
    assert jury.seats <= tally.votes <= jury.capacity
    if jury.verdict(tally) == "passed":
        assert tally.passing > tally.failing
        assert tally.confidence >= jury.min_confidence


@given(juries)
def test_unanimous_graders_decide_wherever_that_is_possible(jury):
    assert jury.verdict(deliberate(jury, lambda: False)) == "failed"
    assert jury.verdict(deliberate(jury, lambda: True)) == ("passed" if jury.is_reachable else None)


@given(juries.filter(lambda jury: jury.algorithm == "bayesian_sprt"), st.integers(0, 20), st.integers(0, 20))
def test_sprt_gives_up_only_when_nothing_could_decide(jury, passing, failing):
    tally = Tally(passing, failing)
    if jury.halt(tally, jury.seats) == "undecidable":
        room = jury.capacity - tally.votes
        assert not any(
            jury.verdict(Tally(passing + n, failing + m)) for n in range(room + 1) for m in range(room + 1 - n)
        )


def test_a_simulated_jury_has_the_documented_properties():
    rng, jury, contracts = random.Random(7), Jury("bayesian_sprt", 0.9, 5, 2, 0.01), 20_000
    verdicts, calls = Counter(), 0
    for _ in range(contracts):
        accuracy = rng.betavariate(ALPHA, BETA)
        tally = deliberate(jury, lambda accuracy=accuracy: rng.random() < accuracy)
        verdicts[jury.verdict(tally)] += 1 / contracts
        calls += tally.votes / contracts
    assert calls == pytest.approx(2.6, abs=0.05)
    assert verdicts == pytest.approx({"passed": 0.84, "failed": 0.055, None: 0.10}, abs=0.008)
