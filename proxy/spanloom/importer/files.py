"""Finds transcripts, and groups them into sessions by what is in them rather than by their names."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from spanloom.errors import UserError
from spanloom.importer.rows import Reader


@dataclass(slots=True)
class File:
    path: Path
    size: int
    session: str
    agent: str  # a subagent's id; "" for the main conversation
    start: int
    brief: int  # hash of the first prompt, which for a subagent is in the call that launched it


@dataclass(slots=True)
class Session:
    main: list[File] = field(default_factory=list)  # one, unless someone kept a copy
    agents: dict[str, File] = field(default_factory=dict)

    @property
    def files(self) -> list[File]:
        return [*self.main, *self.agents.values()]


def find_sessions(paths: Iterable[Path], reader: Reader) -> tuple[dict[str, Session], list[Path]]:
    """Sessions by id, each before its forks; and the files with lines but no conversation that we can read.

    A fork starts at the same time as its original and, as a rule, is the larger of the two.
    """
    files: dict[Path, File | None] = {}
    beside: set[Path] = set()
    for given in paths:
        for path in _transcripts(given):
            files[path] = files.get(path) or _identify(path)
        if given.is_file():
            beside.update(given.resolve().parent.glob("agent-*.jsonl"))
    named = {file.session for file in files.values() if file and not file.agent}
    for path in beside - files.keys():
        if (file := _identify(path)) and file.session in named:
            files[path] = file

    sessions: dict[str, Session] = {}
    for file in sorted(filter(None, files.values()), key=lambda file: (file.start, file.size, file.path)):
        session = sessions.setdefault(file.session, Session())
        if file.agent:
            session.agents[file.agent] = file
        else:
            session.main.append(file)
    return sessions, [path for path, file in files.items() if file is None and _is_unusable(path, reader)]


def _transcripts(path: Path) -> Iterator[Path]:
    if path.is_file():
        yield path.resolve()
        path = path.parent / path.stem / "subagents"
    elif not path.is_dir():
        raise UserError(f"{path} is not a file or a folder")
    for found in path.rglob("*.[jJ][sS][oO][nN][lL]"):
        if found.is_file():
            yield found.resolve()


def _identify(path: Path) -> File | None:
    for row in Reader().rows(path):
        agent = (row.is_sidechain and row.agent_id) or ""
        return File(path, path.stat().st_size, row.session_id, agent, row.time, hash(row.message.text()))
    return None


def _is_unusable(path: Path, reader: Reader) -> bool:
    """Counts its lines as skipped. A session where nobody said anything has only bookkeeping, and is fine."""
    before = reader.skipped.total()
    list(reader.rows(path))
    return reader.skipped.total() > before
