"""The screen is only a short cut: with it or without it, a request must come out the same."""

from unittest.mock import patch

from hypothesis import given, settings
from hypothesis import strategies as st

from spanloom.intake.screen import Screen
from spanloom_processors.content_policy.forwarded import Scrubber
from tests.content_policy.samples import AWS_KEY
from tests.intake.bad_spans import nested
from tests.intake.rig import KEEP, NOW, Rig, log, metric, pairs, request, span

TEXTS = [
    AWS_KEY,
    "PASSWORD=x",
    "a\0",
    "é" * 45,
    "x" * 250,
    "x" * 600,
    "1234",
    "gen_ai.choice",
    "denied",
    "ok",
]
VALUES = [*TEXTS, b"bytes", float("nan"), -1, None, ["--token", "x"], [AWS_KEY], {"prompt": "x"}, nested(17)]
KEYS = [
    *("app", "input.value", "llm.token_count.prompt", "openinference.span.kind", "gen_ai.request.model"),
    *("metadata", "db.password", "a.².b", "exception.message", "event.name", "kestrel.tool_outcome"),
    *("tool.denied_by", "session.id", AWS_KEY, "k" * 300, ""),
]
POLICIES = [
    {},
    KEEP,
    {"errors": "drop", "max_chars": 200},
    {"mask_patterns": [r"^\d{4}$"], "max_error_chars": 3},
    {"other_attributes": "drop", "allowed_attributes": ["app"]},
    KEEP | {"overrides": [{"tenant": "default", "prompts": "drop", "max_chars": 140}]},
]

# Each item has one oddity, or another would hide whether the screen saw it.
texts = st.sampled_from(TEXTS)
attributes = st.tuples(st.sampled_from(KEYS) | st.just("app"), st.sampled_from(VALUES) | st.just("ok")).map(
    lambda pair: dict([pair])
)
ODD_ITEMS = {
    span: st.one_of(
        attributes.map(span),
        attributes.map(lambda own: span(own, status={"message": "no"})),
        attributes.map(lambda own: span(events=[{"attributes": pairs(own)}])),
        attributes.map(lambda own: span(links=[{"attributes": pairs(own)}])),
        texts.map(lambda text: span(name=text)),
        texts.map(lambda text: span(status={"message": text})),
        texts.map(lambda text: span(events=[{"name": text, "attributes": pairs({"app": "ok"})}])),
        st.sampled_from([b"", b"abc", bytes(8)]).map(lambda odd: span(span_id=odd)),
        st.sampled_from([b"abc", bytes(8)]).map(lambda odd: span(parent_span_id=odd, end_time_unix_nano=0)),
    ),
    log: st.one_of(
        attributes.map(lambda own: log(own, "ok")),
        st.sampled_from(VALUES).map(lambda body: log(body=body)),
        texts.map(lambda text: log(body="ok", event_name=text)),
    ),
    metric: attributes.map(metric) | texts.map(lambda text: metric({}, name=text)),
}


@settings(derandomize=True, deadline=None, max_examples=600)
@given(st.sampled_from(POLICIES), st.sampled_from([span, span, span, log, metric]), st.data())
def test_the_screen_and_the_full_walk_agree(options, make, data):
    items = [make({"app": "ok"}) for _ in range(data.draw(st.sampled_from([0, 1, 20])))]
    resource = None
    if items and data.draw(st.integers(0, 4)) == 0:
        resource = data.draw(attributes)
    else:
        items.insert(data.draw(st.integers(0, len(items))), data.draw(ODD_ITEMS[make]))

    def outcome():
        split = Rig(options).split(*items, resource=resource)
        return split.entries, repr(split.events), split.drops, split.repairs

    screened = outcome()
    with (
        patch.object(Screen, "_clears", lambda self, merged: False),
        patch.object(Scrubber, "_doubtful", lambda self, pairs, carried: enumerate(pairs)),
    ):
        assert screened == outcome()


def test_one_dirty_span_is_walked_almost_alone():
    spans = [span({"app": AWS_KEY if n == 300 else str(n)}) for n in range(512)]
    screen = Rig().intake._forwarders["traces"]._screen
    assert screen.suspects([item.SerializeToString() for item in spans]) == [300, 301]


def test_spans_with_an_unusual_key_are_picked_out():
    spans = [span({"app": "ok"} if n % 10 else {"input.value": "asked"}) for n in range(512)]
    screen = Rig().intake._forwarders["traces"]._screen
    assert sorted(screen.suspects([item.SerializeToString() for item in spans])) == list(range(0, 512, 10))


def test_no_length_byte_hides_a_secret():
    rig = Rig({"mask_patterns": [r"\bacme_\w+"]})
    for length in range(24, 300):
        for start in ("sk-", "acme_"):
            _, body = request([span({"app": (start + "q" * length)[:length]})])
            assert b"qqq" not in rig.intake.split("traces", body, "default", NOW).entries[0].payload
