"""Turns events into sealed units. The rules that the modules here keep:

1. Arrival only collects. A unit holds the events that told of it, and they are merged when it seals, by
   rank and by the emitter's times. So any order of arrival within `settle` gives the same result.
2. Where a unit belongs is also decided when it seals. On arrival it is only guessed, to keep that turn
   waiting and to tell the live feed.
3. A turn or subagent is due no earlier than any result that it holds, since each arrival restarts its wait.
   One pass in the order calls, subagents, turns, session therefore seals children before parents.
4. What is sealed is never told again. The engine recalls tombstones for the keys that `wanted` names.
5. Events are never changed: after a failed commit they may be run again.

`hearing` hands each event to `calls`, `turns` or `subagents`; `pairing` and `strays` join those without
call ids. `placing` finds a unit's turn, `merging` settles what the sources disagree on, `sealing` runs the
deadlines and `drawing` builds records. `state` has what is stored, and `book` the indexes over it.
"""
