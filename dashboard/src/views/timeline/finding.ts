/** Finds bars in the rows: under the pointer, by id, and before or after another. */
import { overlaps, type Bar, type Period } from "./model";
import { BAND_LABEL, LEVEL, MARGIN, placed, type Row } from "./rows";

const REACH = 5; // pixels

/** The nearest call on that level, or else the band around that time. */
export function barAt(rows: Row[], y: number, time: number, perPixel: number) {
  const row = rows.find(({ top, height }) => y >= top && y < top + height);
  if (!row) return;
  const wanted = Math.max(Math.floor((y - row.top - MARGIN - BAND_LABEL) / LEVEL), -1);
  let [best, least]: [Bar | undefined, number] = [undefined, Infinity];
  for (const { bar, level } of placed(row)) {
    const distance = Math.max(bar.start - time, time - bar.end, 0) / perPixel;
    const rank = distance + (level === wanted ? 0 : REACH);
    if (distance <= REACH && (level === wanted || level < 0) && rank < least) [best, least] = [bar, rank];
  }
  return best;
}

export function rowWith(rows: Row[], id: string) {
  return rows.find((row) => [...placed(row)].some(({ bar }) => bar.id === id));
}

/** The bars in view in reading order: row by row, and by time in each. */
export function neighbour(rows: Row[], view: Period, id: string | undefined, step: 1 | -1) {
  const bars = rows.flatMap((row) =>
    [...placed(row)]
      .map(({ bar }) => bar)
      .filter((bar) => overlaps(bar, view))
      .sort((a, b) => a.start - b.start),
  );
  const at = bars.findIndex((bar) => bar.id === id);
  return at < 0 ? bars.at(Math.min(step, 0)) : bars[at + step];
}
