"""`outcomes`: labels each call by its fate, after the operator's rules have had their say."""

from fnmatch import fnmatchcase
from typing import Annotated, Any, Literal

import re2

from spanloom_processors.events import Fate
from spanloom_processors.options import Options, about
from spanloom_processors.processor import Processor, State
from spanloom_processors.records import OUTCOME_OF, Activity, ToolCall

_FATES: dict[str, Fate] = {
    "success": "succeeded",
    "failure": "failed",
    "idle": "idle",
    "denied": "refused",
    "incomplete": "unfinished",
}
_QUIET = re2.Options()
_QUIET.log_errors = False


class OutcomeRule(Options, frozen=True):
    outcome: Annotated[Literal["success", "failure", "idle", "denied", "incomplete"], about("The new label.")]
    tool: Annotated[str, about("The tool's name; `*` and `?` are wildcards.")] = "*"
    error: Annotated[
        str,
        about(
            "An RE2 pattern to find in the error, as the content policy left it. Empty: any call that ran."
        ),
    ] = ""

    def __post_init__(self) -> None:
        try:
            re2.compile(self.error, _QUIET)
        except re2.error as error:
            raise ValueError(f"`error` is not an RE2 pattern: {error.args[0].decode()}") from None


class OutcomesOptions(Options, frozen=True):
    rules: Annotated[
        tuple[OutcomeRule, ...], about("For calls that ran. The first that matches applies.")
    ] = ()


class Outcomes(Processor[None]):
    """Labels tool calls `completed`, `denied`, `incomplete` or `idle`."""

    options_type = OutcomesOptions

    def __init__(self, options: OutcomesOptions) -> None:
        super().__init__(options)
        self._rules = [(rule, re2.compile(rule.error) if rule.error else None) for rule in options.rules]

    def process(self, state: State[None], records: list[Any], now: int) -> list[Any]:
        for record in records:
            if type(record) is ToolCall or (type(record) is Activity and record.kind == "tool"):
                if self._rules and record.fate in ("succeeded", "failed"):
                    self._relabel(record)
                record.outcome = OUTCOME_OF[record.fate]
        return records

    def _relabel(self, call: ToolCall | Activity) -> None:
        for rule, pattern in self._rules:
            if fnmatchcase(call.name, rule.tool) and (
                not pattern or (call.error and pattern.search(call.error))
            ):
                call.fate = _FATES[rule.outcome]
                if call.fate != "failed":
                    call.error = ""
                if isinstance(call, ToolCall) and call.fate in ("refused", "unfinished"):
                    call.start = call.end = call.requested or call.start
                    call.duration = None
                return
