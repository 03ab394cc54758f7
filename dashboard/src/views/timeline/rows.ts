/** Stacks sessions into rows: a heading for each project, then its agents, with their subagents below. */
import { named } from "@/lib/format";

import { overlaps, type BarStore, type Period } from "./model";
import { arrange, shelve, type Block, type Strand } from "./strands";

export const BAND_LABEL = 19;
export const LEVEL = 18;
export const MARGIN = 3;
const HEADING = 26;

export interface Row {
  key: string;
  kind: "project" | "agent" | "subagent";
  label: string;
  /** A further row of the agent above, for sessions that ran at the same time. */
  repeat: boolean;
  /** Levels of calls. Stubs lie below them. */
  levels: number;
  top: number;
  height: number;
  strands: Strand[];
}

const arranged = new WeakMap<object, Block>();

function blocksOf(store: BarStore) {
  const blocks = [...store.sessions].map(([id, bars]) => {
    const block = (!store.changed.has(id) && arranged.get(bars)) || arrange(bars.values());
    arranged.set(bars, block);
    return block;
  });
  store.changed.clear();
  return blocks.sort((a, b) => a.start - b.start);
}

function grouped<Item>(items: Item[], keyOf: (item: Item) => string) {
  const groups = new Map<string, Item[]>();
  for (const item of items) {
    const group = groups.get(keyOf(item));
    if (group) group.push(item);
    else groups.set(keyOf(item), [item]);
  }
  return [...groups].sort(([a], [b]) => a.localeCompare(b));
}

/** Only rows with something in `view` are made. They hold what lies beside it too, ready for a pan. */
export function rowsOf(store: BarStore, view: Period): Row[] {
  const rows: Row[] = [];
  const inView = (block: Block) => overlaps(block, view);

  function add(kind: Row["kind"], key: string, label: string, strands: Strand[], repeat = false) {
    const levels = strands.reduce((most, strand) => Math.max(most, strand.levels.length), 1);
    const stubs = Number(strands.some((strand) => strand.stubs.length));
    const height = kind === "project" ? HEADING : BAND_LABEL + (levels + stubs) * LEVEL + 2 * MARGIN + 1;
    rows.push({
      key: `${rows.length} ${key}`,
      kind,
      label,
      repeat,
      levels,
      top: heightOf(rows),
      height,
      strands,
    });
  }

  for (const [project, blocks] of grouped(blocksOf(store), (block) => block.owner.project)) {
    if (blocks.some(inView)) add("project", project, named(project, "project"), []);
    for (const [agent, own] of grouped(blocks, (block) => block.owner.agent)) {
      const tracks = shelve(own).filter((track) => track.some(inView));
      tracks.forEach((track, at) => {
        for (const [key, strands] of grouped(
          track.flatMap((block) => block.strands),
          (strand) => strand.key,
        )) {
          if (!key) add("agent", agent, named(agent, "agent"), strands, at > 0);
          else if (strands.some(({ bands }) => bands.some(({ bar }) => overlaps(bar, view)))) {
            add("subagent", key, strands[0]?.name ?? "", strands);
          }
        }
      });
    }
  }
  return rows;
}

export const heightOf = (rows: Row[]) => (rows.at(-1)?.top ?? 0) + (rows.at(-1)?.height ?? 0);

/** Every bar of a row, with the level that it is drawn on; a band's is -1. */
export function* placed(row: Row) {
  for (const { bands, levels, heartbeats, stubs } of row.strands) {
    for (const { bar } of bands) yield { bar, level: -1 };
    for (const [level, bars] of levels.entries()) for (const bar of bars) yield { bar, level };
    for (const { bar } of heartbeats) yield { bar, level: 0 };
    for (const bar of stubs) yield { bar, level: row.levels };
  }
}
