/** Keeps the store filled for the period in view, from history and from the live feed. */
import { useThrottleFn, watchThrottled } from "@vueuse/core";
import { onScopeDispose, shallowReactive, shallowRef, triggerRef, watch } from "vue";

import { answer, api } from "@/api/client";
import { onConnect, onNews } from "@/api/live";
import type { Span, Timeline } from "@/api/types";
import { useCatchUp } from "@/api/useCatchUp";
import { useRefresh } from "@/api/useRefresh";
import { SECOND } from "@/lib/format";

import { barOf, barsOf, BarStore, overlaps, type Period } from "./model";

export const MOST_BARS = 200_000;
/** Work this recent may still be unsealed, and so is read again. */
const TAIL = 45 * SECOND;
const NOTHING: Period = { from: 0, to: 0 };

type Whose = Record<"project" | "agent" | "user", string | undefined>;
const widened = ({ from, to }: Period, by: number) => ({
  from: from - (to - from) * by,
  to: to + (to - from) * by,
});
const stamp = (time: number) => new Date(Math.max(time, 0)).toISOString();

export function useBars(view: () => Period, whose: () => Whose) {
  const bars = shallowRef(new BarStore());
  const state = shallowReactive({ whole: NOTHING, loading: true, crowded: false, error: "" });
  const caughtUp = useCatchUp();
  const announce = useThrottleFn(() => triggerRef(bars), 100, true);
  let held = NOTHING; // the store has all of this period; it ends at Infinity if it includes the present
  let tailIsStale = false;
  let busy = false;
  let leaving = false;

  function hear(spans: Span[]) {
    const filters = Object.entries(whose()) as [keyof Whose, string | undefined][];
    for (const span of spans) {
      const bar = barOf(span);
      const wanted = filters.every(([field, value]) => value === undefined || span[field] === value);
      bars.value.hear(bar, wanted && overlaps(bar, held) && bars.value.size < MOST_BARS);
    }
    announce();
  }

  /** Makes the store agree with history over a period, a page at a time, newest first. */
  async function read(period: Period) {
    const store = bars.value;
    const query = {
      ...whose(),
      since: stamp(period.from),
      until: period.to === Infinity ? undefined : stamp(period.to),
    };
    const listed = new Set<string>();
    const [, news] = await caughtUp(async () => {
      let cursor: string | undefined;
      do {
        const page = await answer(api.GET("/api/timeline", { params: { query: { ...query, cursor } } }));
        // The client's types turn tuples into arrays.
        for (const bar of barsOf(page as Timeline)) {
          store.put(bar);
          listed.add(bar.id);
        }
        announce();
        cursor = page.next ?? undefined;
        if (cursor && store.size >= MOST_BARS) return (state.crowded = true);
      } while (cursor && store === bars.value && !leaving);
    });
    news.forEach((span) => listed.add(span.span_id));
    const gone = store.remove((bar) => !listed.has(bar.id) && bar.end > period.from && bar.start < period.to);
    hear(news);
    // A call that never got a result is sealed at its start, which may be before this period.
    const earlier = gone
      .filter((bar) => bar.end === Infinity && bar.start < period.from)
      .map((bar) => bar.start);
    if (earlier.length) await read({ from: Math.min(...earlier) - 1, to: Math.max(...earlier) + 1 });
  }

  async function cover() {
    const needed = view();
    if (needed.from >= held.from && needed.to <= held.to) return;
    const [had, wanted] = [held, widened(needed, 0.25)];
    if (wanted.to > Date.now() - TAIL) wanted.to = Infinity;
    const adjoins = wanted.from <= had.to && wanted.to >= had.from && !state.crowded;
    held = adjoins ? { from: Math.min(had.from, wanted.from), to: Math.max(had.to, wanted.to) } : wanted;
    Object.assign(state, { loading: true, crowded: false });
    bars.value.remove((bar) => !overlaps(bar, held));
    if (!adjoins) return read(wanted);
    if (wanted.to > had.to) await read({ from: had.to, to: wanted.to });
    if (wanted.from < had.from) await read({ from: wanted.from, to: had.from });
  }

  /** Lets go of what is far out of view, so that following the present for days needs no more memory. */
  function trim() {
    const near = widened(view(), 1);
    if (held.from >= near.from && (held.to <= near.to || near.to > Date.now() - TAIL)) return;
    if (state.crowded) held = NOTHING; // there may be room for all of the view now
    held = {
      from: Math.max(held.from, near.from),
      to: near.to > Date.now() - TAIL ? held.to : Math.min(held.to, near.to),
    };
    bars.value.remove((bar) => !overlaps(bar, held));
  }

  async function sync() {
    if (busy || leaving) return;
    const [before, store] = [JSON.stringify(view()), bars.value];
    busy = true;
    try {
      if (tailIsStale || state.crowded) trim();
      await cover();
      if (tailIsStale && held.to === Infinity) await read({ from: Date.now() - TAIL, to: Infinity });
      state.error = "";
    } catch (error) {
      [held, state.error] = [NOTHING, (error as Error).message];
    }
    state.whole = held;
    busy = tailIsStale = state.loading = false;
    if (!state.error && (before !== JSON.stringify(view()) || store !== bars.value || held === NOTHING))
      setTimeout(sync, 200);
  }

  watchThrottled(view, () => state.error || sync(), { throttle: 200 });
  watch(
    () => JSON.stringify(whose()),
    () => {
      [bars.value, held] = [new BarStore(), NOTHING];
      sync();
    },
    { immediate: true },
  );
  onNews(({ spans }) => hear(spans));
  onConnect(({ again }) => again && (held = NOTHING));
  useRefresh(() => {
    tailIsStale = true;
    sync();
  });
  onScopeDispose(() => (leaving = true));
  return { bars, state };
}
