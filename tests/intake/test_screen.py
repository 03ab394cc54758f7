"""The screen is only a short cut: with it or without it, a request must come out the same."""

from unittest.mock import patch

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from spanloom.intake.screen import Screen
from tests.content_policy.samples import AWS_KEY
from tests.intake.bad_spans import nested
from tests.intake.rig import KEEP, NOW, Rig, items_in, log, metric, pairs, request, signal_of, span


def rarely(odd, usual):
    """Most items must be clean, or one flaw would hide whether the screen saw another."""
    return st.sampled_from([*odd, *[usual] * (len(odd) * 6)])


ODD_TEXTS = [
    AWS_KEY,
    "PASSWORD=x",
    "a\0",
    "é" * 45,
    "x" * 250,
    "1234",
    "gen_ai.choice",
    "denied",
    "sk-" + "a" * 45,
]
ODD_KEYS = (
    "input.value llm.token_count.prompt openinference.span.kind gen_ai.request.model metadata db.password a.².b "
    f"exception.message event.name kestrel.tool_outcome tool.denied_by session.id {AWS_KEY} {'k' * 300}"
).split()
ODD_VALUES = [
    *ODD_TEXTS,
    b"bytes",
    float("nan"),
    -1,
    None,
    ["--token", "x"],
    [AWS_KEY],
    {"prompt": "x"},
    nested(17),
]
POLICIES = [
    {},
    KEEP,
    {"errors": "drop", "max_chars": 200},
    {"mask_patterns": [r"^\d{4}$"], "max_error_chars": 3},
    {"other_attributes": "drop", "allowed_attributes": ["app"]},
    KEEP | {"overrides": [{"tenant": "default", "prompts": "drop", "max_chars": 40}]},
]

texts = rarely(ODD_TEXTS, "ok")
attributes = st.dictionaries(rarely(ODD_KEYS, "app"), rarely(ODD_VALUES, "ok"), max_size=2)
events = st.lists(st.fixed_dictionaries({"name": texts, "attributes": attributes.map(pairs)}), max_size=1)
spans = st.builds(
    span,
    attributes,
    name=texts,
    events=events,
    status=st.fixed_dictionaries({"message": rarely([*ODD_TEXTS, "boom"], "")}),
    trace_id=rarely([b"", bytes(16)], b"T" * 16),
    parent_span_id=rarely([b"abc", bytes(8), b""], b"P" * 8),
    end_time_unix_nano=rarely([0], NOW),
)
logs = st.builds(log, attributes, rarely(ODD_VALUES, "ok"), event_name=texts)
metrics = st.builds(metric, attributes, name=texts)


@settings(derandomize=True, deadline=None, max_examples=500, suppress_health_check=list(HealthCheck))
@given(
    st.sampled_from(POLICIES),
    st.one_of(*(st.lists(s, min_size=2, max_size=5) for s in (spans, logs, metrics))),
)
def test_the_screen_and_the_full_walk_agree(options, items):
    def outcome():
        split = Rig(options).split(*items)
        out = [item.SerializeToString() for item in items_in(signal_of(items[0]), split)]
        return out, repr(split.events), split.drops, split.repairs

    screened = outcome()
    with patch.object(Screen, "suspects", lambda self, raw: range(len(raw))):
        assert screened == outcome()


def test_one_dirty_span_is_walked_alone():
    spans = [span({"app": AWS_KEY if n == 300 else str(n)}) for n in range(512)]
    screen = Rig().intake._forwarders["traces"]._screen
    assert 300 in (suspects := screen.suspects([item.SerializeToString() for item in spans]))
    assert len(suspects) <= 2


def test_no_length_byte_hides_a_secret():
    rig = Rig({"mask_patterns": [r"\bacme_\w+"]})
    for length in range(24, 300):
        _, body = request([span({"app": (start + "q" * length)[:length]}) for start in ("sk-", "acme_")])
        assert b"qqq" not in rig.intake.split("traces", body, "default", NOW).entries[0].payload
