"""Random triggers and workflows."""

from hypothesis import strategies as st

_ORDER = st.sampled_from(["==", "!=", "<", "<=", ">", ">="])
_EQUALITY = st.sampled_from(["==", "!="])
LAYER_NAMES = ["api", "web"]

# Written so that Python reads them as pice does, which gives the tests an oracle.
comparisons = st.one_of(
    st.builds("tier {} {}".format, _ORDER, st.integers(0, 4)),
    st.builds("passes {} {}".format, _ORDER, st.integers(0, 3)),
    st.builds("cost {} {}".format, _ORDER, st.sampled_from([0, 0.5, 2])),
    st.builds("confidence {} {}".format, _ORDER, st.sampled_from([0.9, 0.95])),
    st.builds("layer {} '{}'".format, _EQUALITY, st.sampled_from(LAYER_NAMES)),
    st.builds('change_scope {} "{}"'.format, _EQUALITY, st.sampled_from(["small", "large"])),
    st.sampled_from(["true", "false", "always"]),
)
triggers = st.recursive(
    comparisons,
    lambda inner: st.one_of(
        st.builds("{} {} {}".format, inner, st.sampled_from(["and", "or"]), inner),
        st.builds("not {}".format, inner),
        st.builds("({})".format, inner),
    ),
    max_leaves=5,
)
values = st.fixed_dictionaries(
    {
        "tier": st.integers(1, 3),
        "passes": st.integers(0, 5),
        "cost": st.sampled_from([0, 0.2, 0.5, 1, 2, 9]),
        "confidence": st.sampled_from([0, 0.9, 0.921, 0.95, 0.96]),
        "layer": st.sampled_from([*LAYER_NAMES, "contract"]),
        "change_scope": st.sampled_from(["small", "medium", "large"]),
    }
)


def _some_of(**keys):
    return st.fixed_dictionaries({}, optional=keys)


_limits = {
    "tier": st.integers(1, 3),
    "min_confidence": st.sampled_from([0.85, 0.9, 0.95]),
    "budget_usd": st.sampled_from([0, 1, 5]),
}
_override = _some_of(**_limits, require_review=st.booleans(), trigger=triggers, retry_on_reject=st.integers(0, 2))
workflows = st.fixed_dictionaries(
    {
        "defaults": _some_of(**_limits, cost_cap_behavior=st.sampled_from(["halt", "warn", "continue"])),
        "phases": _some_of(evaluate=_some_of(seam_checks=st.booleans())),
        "layer_overrides": st.dictionaries(st.sampled_from(LAYER_NAMES), _override),
        "review": _some_of(
            enabled=st.booleans(),
            trigger=triggers,
            timeout_hours=st.sampled_from([1, 48]),
            on_timeout=st.sampled_from(["reject", "approve", "skip"]),
            retry_on_reject=st.integers(0, 2),
        ),
    }
)
