"""The trigger language."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pice_core.config.triggers import MAX_DEPTH, TriggerError, fires, missed_case, parse
from tests.config import strategies

API = {"tier": 2, "passes": 1, "confidence": 0.921, "cost": 0.5, "layer": "api", "change_scope": "small"}


@given(strategies.triggers, strategies.values)
def test_a_trigger_means_what_python_reads_in_it(text, values):
    assert fires(parse(text), values) == eval(text, {"true": True, "always": True, "false": False}, values)


@given(strategies.triggers)
def test_capitals_and_line_breaks_change_nothing(text):
    shouted = text.replace(" and ", "\n AND ").replace(" or ", "\tOR ").replace("not ", "NOT ")
    assert parse(shouted) == parse(text)


@given(strategies.triggers, strategies.values)
def test_with_unknown_cost_it_fires_if_any_cost_would(text, values):
    if fires(parse(text), values):
        assert fires(parse(text), values | {"cost": None})


@settings(max_examples=300)
@given(strategies.triggers, st.integers(0, 60), st.text("()'\"<=!.- \n9é\0²", max_size=3), strategies.values)
def test_a_damaged_trigger_parses_or_says_where_it_does_not(text, at, junk, values):
    text = text[:at] + junk + text[at + 1 :]
    try:
        assert fires(parse(text), values) in (True, False)
    except TriggerError as error:
        assert 1 <= error.column <= len(text.split("\n")[error.line - 1]) + 1


@settings(max_examples=200)
@given(strategies.triggers, strategies.triggers, st.lists(strategies.values, min_size=10, max_size=10))
def test_a_missed_case_is_real_and_none_means_none(wide, narrow, tried):
    wider, narrower = parse(wide), parse(narrow)
    if (case := missed_case(wider, narrower)) is None:
        assert all(fires(wider, values) for values in tried if fires(narrower, values))
    else:
        assert fires(narrower, case) and not fires(wider, case)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('cost > 0.4 and not layer == "web-ui"', True),
        ("layer == api", True),
        ("cost < 1.", True),
        ("tier >= 2.9", True),  # whole-number variables drop the decimals
        ("tier>=3 or(passes==1)", True),
        ("not true or true and false", False),
        ("(" * MAX_DEPTH + "always" + ")" * MAX_DEPTH, True),
    ],
)
def test_forms(text, expected):
    assert fires(parse(text), API) is expected


@pytest.mark.parametrize(
    ("text", "line", "column", "advice"),
    [
        ("teir >= 2", 1, 1, "Did you mean `tier`"),
        ("tier = 2", 1, 6, "expected one of"),
        ("tier >= 2 and\n  cost > -1", 2, 10, "expected a number"),
        ("layer == web-ui", 1, 13, "needs quotes"),
        ('layer == "web', 1, 10, "quoted text"),
        ("layer > api", 1, 7, "== or !="),
        ("tier == '2'", 1, 9, "compared with a number"),
        ("tier == 2 && cost > 1", 1, 11, "expected `and`"),
        ("(tier == 2", 1, 11, "expected `)`"),
        ("", 1, 1, "expected a variable"),
        ("(" * 5000, 1, MAX_DEPTH + 2, "nested more than"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_errors(text, line, column, advice):
    with pytest.raises(TriggerError) as caught:
        parse(text)
    assert (caught.value.line, caught.value.column) == (line, column)
    assert advice in str(caught.value)
