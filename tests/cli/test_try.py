import io
import json

import pytest

from spanloom.cli import main
from tests.support import recordings
from tests.support.programs import ROOT


def tried(capsys, *words):
    assert main(["try", *map(str, words)]) == 0
    return capsys.readouterr().out


def test_it_prints_trees_and_alerts(capsys):
    out = tried(capsys, recordings.ROOT / "claude-code/loop")
    assert (out.count("claude-code turn 1"), out.count("├─ Bash"), out.count("critical no_progress")) == (
        1,
        7,
        1,
    )


def test_it_shows_what_a_policy_would_let_out(capsys):
    simple = recordings.ROOT / "claude-code/simple"
    assert "PROMPT_CANARY" not in tried(capsys, simple, "--json")
    kept = tried(capsys, simple, "--json", "--config", ROOT / "config/policy.yaml")
    assert ("PROMPT_CANARY" in kept, "FILE_CONTENT_CANARY" in kept) == (True, False)


@pytest.mark.parametrize("agent", ["claude-code", "codex", "gemini-cli"])
def test_it_reads_bare_hook_payloads_of_each_agent(capsys, tmp_path, agent):
    lines = [json.dumps(line["payload"]) for line in recordings.lines(f"{agent}/simple", "hooks.jsonl")]
    (tmp_path / "h.txt").write_bytes("\r\n\r\n".join(lines).encode("utf-8-sig"))
    out = tried(capsys, tmp_path / "h.txt")
    assert (f"{agent} turn 1" in out, "1 turn, 2 tools" in out) == (True, True)


def test_a_bad_line_is_named(capsys, tmp_path):
    (tmp_path / "h.jsonl").write_text('{"resourceSpans": []}\n\n{"other": 1}\n')
    assert main(["try", str(tmp_path)]) == 1
    assert "h.jsonl, line 3" in capsys.readouterr().err


def test_it_reads_standard_input_and_times_written_with_a_point(capsys, monkeypatch):
    hooks = recordings.lines("claude-code/simple", "hooks.jsonl")

    def played(spell):
        lines = [line | {"received_unix_nano": spell(at * 10**9)} for at, line in enumerate(hooks, 10**9)]
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(json.dumps(lines).encode())))
        return main(["try", "-"]), "".join(capsys.readouterr())

    status, out = played(int)
    assert (status, "1 turn, 2 tools" in out) == (0, True)
    assert played(float) == played(str) == (0, out)
    status, out = played(lambda _: "noon")
    assert (status, "line 1: received_unix_nano" in out) == (1, True)


def test_an_unreadable_item_is_named_by_its_field(capsys, tmp_path):
    request = {"resourceSpans": [{"scopeSpans": [{"spans": [{"startTimeUnixNano": []}]}]}]}
    (tmp_path / "r.json").write_text(json.dumps(request))
    assert main(["try", str(tmp_path)]) == 0
    assert "startTimeUnixNano" in capsys.readouterr().err
