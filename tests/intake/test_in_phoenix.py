"""A real Phoenix behind the proxy, sent every span that would harm it."""

from tests.intake.bad_spans import LLM, hopeless, repairable
from tests.intake.rig import KEEP, request, span
from tests.support.phoenix import Phoenix
from tests.support.waiting import until

EVERYTHING = """{getProjectByName(name: "%s") {
    tokenCountTotal
    costSummary {total {cost}}
    spans(first: 200) {edges {node {
        name attributes metadata latencyMs numDocuments cumulativeTokenCountTotal input {value} output {value}
    }}}
}}"""
CONTENT = {
    "input.value": "{}",
    "input.mime_type": "application/json",
    "metadata": "{}",
    "tool.parameters": "{}",
    "gen_ai.output.messages": "[]",
    "llm.input_messages.0.message.role": "user",
    "llm.input_messages.0.message.content": "asked",
    "retrieval.documents.0.document.metadata": "{}",
    "retrieval.documents.0.document.score": 0.5,
    "embedding.embeddings.0.embedding.vector": [0.5, 0.25],
}


def test_phoenix_stays_healthy_and_stores_every_span_that_can_be_mended(start_proxy, tmp_path):
    with Phoenix(tmp_path / "phoenix") as phoenix:
        policy = {"overrides": [{"project": "kept"} | KEEP]}
        exporter = {"otlp_http": {"endpoint": phoenix.url}}
        proxy = start_proxy({"processors": {"content_policy": policy}, "exporters": exporter})

        for number, project in enumerate(("kept", "dropped"), 1):
            one, other = span(status={"code": 2}), span(status={"code": 2})
            one.parent_span_id, other.parent_span_id = other.span_id, one.span_id
            mendable = [bad for _, bad in repairable()]
            good = [span(LLM | CONTENT | {"llm.token_count.prompt": 5}), span({"text": "###"})]
            for item in (one, other, *mendable, *good):
                item.trace_id = bytes([number]) * 16
            for items in ([one], [other], [good[0], *mendable, *(bad for _, bad in hopeless()), good[1]]):
                _, body = request(items, {"openinference.project.name": project})
                proxy.send(body.replace(b"\x03###", b"\x03\xed\xa0\x80"))

            wanted = {item.span_id.hex() for item in (one, other, *mendable, *good)}
            until(lambda p=project, n=len(wanted): len(phoenix.spans(p)) >= n, "the spans to be stored")
            assert {seen.span_id for seen in phoenix.spans(project)} == wanted
            assert phoenix.graphql(EVERYTHING % project)["getProjectByName"]["tokenCountTotal"] == 5
        assert phoenix.healthy()
