/** Arranges one session's bars so that none hides another. */
import { isStub, type Bar, type Owner } from "./model";

/** Parallel calls beyond this many share the last level. */
const MOST_LEVELS = 4;

/** A turn or a subagent's run, with the number of tool calls in it. */
export interface Band {
  bar: Bar;
  tools: number;
}

/** The main agent's work (`name` is ""), or that of subagents of one name that ran one after another. */
export interface Strand {
  key: string;
  name: string;
  bands: Band[];
  levels: Bar[][];
  heartbeats: Heartbeats[];
  /** Calls that were denied or never finished. They have no length, so their labels need a level of their own. */
  stubs: Bar[];
}

/** Idle calls with no work between them, drawn as one. */
export interface Heartbeats {
  bar: Bar;
  count: number;
}

export interface Block {
  owner: Owner;
  start: number;
  end: number;
  strands: Strand[];
}

/** Puts each item, in order of start, on the first shelf that is free by then. */
export function shelve<Item extends { start: number; end: number }>(items: Item[], most = Infinity) {
  const shelves: Item[][] = [];
  for (const item of items) {
    const free = shelves.find((shelf) => (shelf.at(-1)?.end ?? 0) <= item.start) ?? shelves[most - 1];
    if (free) free.push(item);
    else shelves.push([item]);
  }
  return shelves;
}

function strand(
  key: string,
  name: string,
  parents: Bar[],
  calls: Bar[],
  tools: (parent: Bar) => number,
): Strand {
  const heartbeats: Heartbeats[] = [];
  const work = calls.filter((call, at) => {
    if (call.status !== "idle") return !isStub(call);
    const run = calls[at - 1]?.status === "idle" && heartbeats.at(-1);
    if (run) Object.assign(run, { bar: { ...run.bar, end: call.end }, count: run.count + 1 });
    else heartbeats.push({ bar: call, count: 1 });
    return false;
  });
  return {
    key,
    name,
    bands: parents.map((bar) => ({ bar, tools: tools(bar) })),
    levels: shelve(work, MOST_LEVELS),
    heartbeats,
    stubs: calls.filter(isStub),
  };
}

export function arrange(unsorted: Iterable<Bar>): Block {
  const bars = [...unsorted].sort((a, b) => a.start - b.start || a.end - b.end);
  const runs = bars.filter((bar) => bar.kind === "agent");
  const calls = new Map<string, Bar[]>([["", []], ...runs.map((run): [string, Bar[]] => [run.subagent, []])]);
  const toolsInTurn = new Map<number, number>();
  let end = 0;
  for (const bar of bars) {
    end = Math.max(end, bar.end);
    if (bar.kind === "tool" || bar.kind === "llm") (calls.get(bar.subagent) ?? calls.get(""))?.push(bar);
    if (isWork(bar)) toolsInTurn.set(bar.turn, (toolsInTurn.get(bar.turn) ?? 0) + 1);
  }

  const turns = bars.filter((bar) => bar.kind === "turn");
  const callsOf = (run: Bar) => calls.get(run.subagent) ?? [];
  const strands = [strand("", "", turns, calls.get("") ?? [], (turn) => toolsInTurn.get(turn.turn) ?? 0)];
  for (const name of new Set(runs.map((run) => run.name))) {
    shelve(runs.filter((run) => run.name === name)).forEach((shelf, at) => {
      const tools = (run: Bar) => callsOf(run).filter(isWork).length;
      strands.push(strand(`${name}#${at}`, name || "subagent", shelf, shelf.flatMap(callsOf), tools));
    });
  }
  const first = bars[0] as Bar;
  return { owner: (bars.at(-1) as Bar).owner, start: first.start, end, strands };
}

const isWork = (bar: Bar) => bar.kind === "tool" && bar.status !== "idle";
