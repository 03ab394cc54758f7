"""The demo's sessions. Users, projects and figures are all made up."""

import random
from collections.abc import Callable

from spanloom.demo.script import Script
from spanloom.emit.lifecycle import Event

USERS = ("dev-1", "dev-2", "dev-3", "ci")


def _fix_a_test(play: Script) -> None:
    with play.turn("Why does the checkout test fail?", "The discount was applied after tax. It passes now."):
        play.tool("Bash", "Exit code 1: test_total_with_discount failed", 4, failed=True, command="pytest -q")
        with play.subagent("Explore", "Find where totals are worked out"):
            play.tool("Grep", "shop/cart.py:41", pattern="def total")
            play.tool("Read", "def total(self): ...", file_path="shop/cart.py")
        play.tool("Edit", "1 line changed", file_path="shop/cart.py")
        play.tool("Bash", "48 passed", 5, command="pytest -q")
    with play.turn(
        "Commit and push it", "Committed. A rule forbids pushing to main, so that is left to you."
    ):
        play.tool("Bash", "1 file changed", command="git commit -am 'Apply discounts before tax'")
        play.refused("Bash", "rule", command="git push origin main")


def _get_stuck(play: Script) -> None:
    with play.turn("Run the pending migration", "The database does not answer."):
        for _ in range(6):
            play.tool("Bash", "Exit code 2: connection refused", 1, failed=True, command="make migrate")


def _write_docs(play: Script) -> None:
    with play.turn("Document the export flags", "docs/export.md now covers all four flags."):
        play.tool("read_file", "parser.add_argument(...)", path="cli/export.py")
        play.tool("write_file", "ok", path="docs/export.md")
        play.tool("run_shell_command", "built 12 pages", 3, command="make docs")


def _answer_a_ticket(play: Script) -> None:
    with play.turn("Where is order 1042?", "It left the warehouse today."):
        play.tool("search_orders", "1 order", 0.8, query="1042")
        play.tool("track_parcel", "in transit", 1.5, order="1042")
        play.refused("issue_refund", "user", order="1042")
        for _ in range(3):
            play.heartbeat()


# How it goes, the agent, its project and its model
SAMPLES: tuple[tuple[Callable[[Script], None], str, str, str], ...] = (
    (_fix_a_test, "claude-code", "example/shop", "claude-sonnet-4-6"),
    (_get_stuck, "codex", "example/billing", "gpt-5.5"),
    (_write_docs, "gemini-cli", "example/shop", "gemini-2.5-flash"),
    (_answer_a_ticket, "support-bot", "example/helpdesk", "claude-haiku-4-5"),
)
WEIGHTS = (5, 1, 3, 4)


def session(sample: int, start: int, chance: random.Random) -> list[Event]:
    story, agent, project, model = SAMPLES[sample]
    play = Script(agent, project, chance.choice(USERS), model, start, chance)
    story(play)
    return play.end()


def any_session(start: int, chance: random.Random) -> list[Event]:
    return session(chance.choices(range(len(SAMPLES)), WEIGHTS)[0], start, chance)
