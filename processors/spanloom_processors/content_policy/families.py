"""Which attributes of a forwarded item hold content, and which switch each one needs."""

import re
from collections.abc import Sequence
from enum import Enum, auto
from fnmatch import fnmatchcase, translate
from typing import Final

from msgspec import Struct

from spanloom_processors.content_policy.rules import ERRORS, OTHER, PROMPTS, RESPONSES, TOOL_IO
from spanloom_processors.content_policy.secrets import names_secret


class Form(Enum):
    TEXT = auto()
    NAME = auto()  # a small `max_chars` does not cut it
    ID = auto()  # never masked or cut
    SECRET = auto()  # masked whole
    ERROR = auto()  # cut at `max_error_chars`
    RESULT = auto()  # cut at `max_tool_result_chars`
    MESSAGES = auto()  # may hold parts that need other switches
    INPUT = auto()  # these two depend on the span's kind
    OUTPUT = auto()


class Family(Struct, frozen=True, gc=False):
    needs: int
    form: Form = Form.TEXT
    role_key: str = ""  # for a leaf of a flattened message, the attribute that says whose message it is
    may_be_figure: bool = False  # a number under this key is a count, not content


def _any_of(globs: str) -> re.Pattern[str]:
    """Matches each of the keys, and whatever is flattened under them."""
    return re.compile("|".join(translate(glob + tail) for glob in globs.split() for tail in ("", ".*")))


_FAMILIES: Final = (
    (
        Family(PROMPTS, Form.INPUT),
        "input.value input.images input.documents traceloop.entity.input mlflow.spanInputs langfuse.*.input",
    ),
    (
        Family(RESPONSES, Form.OUTPUT),
        "output.value output.images output.documents traceloop.entity.output mlflow.spanOutputs "
        "langfuse.*.output",
    ),
    (
        Family(PROMPTS, Form.MESSAGES),
        "llm.input_messages llm.prompts llm.prompt_template llm.invocation_parameters gen_ai.input.messages "
        "gen_ai.system_instructions gen_ai.prompt ai.prompt gcp.vertex.agent.llm_request request_text "
        "pydantic_ai.all_messages all_messages_events",
    ),
    (
        Family(RESPONSES, Form.MESSAGES),
        "llm.output_messages llm.choices gen_ai.output.messages gen_ai.completion ai.response.text "
        "ai.response.object gcp.vertex.agent.llm_response response_text",
    ),
    (
        Family(PROMPTS),
        "embedding.embeddings embedding.invocation_parameters reranker.query gen_ai.retrieval.query.text "
        "gen_ai.memory.query.text gen_ai.agent.description prompt.variable* prompt.text embedding.text "
        "embedding.vector image.url audio.url audio.transcript video.url message.content message.contents "
        "message_content process.command_args process.command_line container.command_args "
        "container.command_line prompt_text user_prompt ai.value ai.values",
    ),
    (
        Family(RESPONSES),
        "gen_ai.evaluation.explanation annotations evaluations trace.annotations trace.evaluations "
        "session.annotations session.evaluations completion.text ai.response.reasoning",
    ),
    (
        Family(TOOL_IO, Form.RESULT),
        "gen_ai.tool.call.result ai.toolCall.result gcp.vertex.agent.tool_response tool_response",
    ),
    (
        Family(TOOL_IO),
        "gen_ai.tool.call.arguments gen_ai.tool.definitions gen_ai.tool.description llm.tools "
        "llm.function_call llm.request.functions tool.parameters tool.description tool.json_schema "
        "tool_call.function.arguments message.function_call_arguments_json retrieval.documents "
        "reranker.input_documents reranker.output_documents document.content document.metadata "
        "gen_ai.retrieval.documents gen_ai.memory.records ai.toolCall.args ai.response.toolCalls "
        "gcp.vertex.agent.tool_call_args function_args hook_input hook_output tool_input tool_parameters "
        "full_command tool_arguments",
    ),
    (Family(ERRORS, Form.ERROR), "exception.message error.message tool.error llm.error"),
    (Family(ERRORS), "exception.stacktrace"),
)
_MATCHERS: Final = tuple((family, _any_of(globs)) for family, globs in _FAMILIES)
# Words too common to claim what is under them: `output.format` is an application's own.
_EXACT: Final = {
    "prompt": Family(PROMPTS, may_be_figure=True),
    "arguments": Family(TOOL_IO, may_be_figure=True),
    "output": Family(RESPONSES | TOOL_IO, may_be_figure=True),
    "gen_ai.prompt.name": Family(0),
}
_FREE_TEXT: Final = _any_of("metadata tag.tags prompt.url")
_IDS: Final = re.compile(
    r"(?:session|turn|agent|tool|tool_call)\.id|tool\.call_id|llm\.request_id|kestrel\.(?:session|turn)_id"
    r"|gen_ai\.(?:conversation|agent|response|tool\.call)\.id"
)
# What a backend needs to draw and price a trace. `other_attributes: drop` keeps these.
_STRUCTURE: Final = _any_of(
    "openinference.span.kind openinference.project.name service.name service.version telemetry.sdk user.id "
    "event.name error.type exception.type exception.escaped input.mime_type output.mime_type agent.name "
    "llm.model_name llm.provider llm.system llm.token_count llm.cost embedding.model_name tool.name "
    "tool.success tool.duration_ms tool.denied_by gen_ai.operation.name gen_ai.provider.name gen_ai.system "
    "gen_ai.request.model gen_ai.response.model gen_ai.response.finish_reasons gen_ai.usage "
    "gen_ai.token.type gen_ai.agent.name gen_ai.tool.name gen_ai.tool.type spanloom.token_count "
    "kestrel.agent_name kestrel.agent_did kestrel.orchestrator kestrel.feature_name kestrel.repo "
    "kestrel.run_id kestrel.stage kestrel.marker kestrel.turn_index kestrel.turn.outcome "
    "kestrel.tool_outcome kestrel.*_count kestrel.success_ratio kestrel.*duration_ms"
)
_MESSAGE: Final = re.compile(
    r"(llm\.(?:in|out)put_messages\.\d+\.message\.|gen_ai\.(?:prompt|completion)\.\d+\.)(.*)", re.DOTALL
)
_FRAME: Final = re.compile(
    r"role|finish_reason|tool_call_id|contents\.\d+\.message_content\.type"
    r"|tool_calls\.\d+\.(?:tool_call\.)?(?:id|name|function\.name)"
)

DETAILS_EVENT: Final = "gen_ai.client.inference.operation.details"  # its attributes have the usual names
EVENTS: Final = {
    "gen_ai.system.message": PROMPTS,
    "gen_ai.user.message": PROMPTS,
    "gen_ai.content.prompt": PROMPTS,
    "gen_ai.assistant.message": RESPONSES,
    "gen_ai.choice": RESPONSES,
    "gen_ai.content.completion": RESPONSES,
    "gen_ai.content.completion.chunk": RESPONSES,
    "gen_ai.tool.message": TOOL_IO,
    DETAILS_EVENT: PROMPTS | RESPONSES | TOOL_IO,
}
"""Events and logs that exist to carry content: it is in their body, or under keys that vary."""


def family_of(key: str, allowed: Sequence[str]) -> Family:
    if key in _EXACT:
        return _EXACT[key]
    if _IDS.fullmatch(key):
        return Family(0, Form.ID)
    if _FREE_TEXT.match(key):
        return Family(0 if key in allowed else PROMPTS, Form.SECRET if names_secret(key) else Form.TEXT)
    family = next((family for family, matcher in _MATCHERS if matcher.match(key)), None)
    if family is None:
        if _STRUCTURE.match(key):
            return Family(0, Form.NAME)
        listed = any(fnmatchcase(key, glob) for glob in allowed)
        return Family(0 if listed else OTHER, Form.SECRET if names_secret(key) else Form.TEXT)
    if message := _MESSAGE.match(key):
        prefix, leaf = message.groups()
        if _FRAME.fullmatch(leaf):
            return Family(0, Form.NAME)
        calls = TOOL_IO if leaf.startswith(("tool_calls", "function_call")) else 0
        return Family(family.needs | calls, Form.MESSAGES, prefix + "role")
    if key.endswith(".document.score"):
        return Family(0)
    return Family(family.needs, Form.SECRET) if names_secret(key) else family
