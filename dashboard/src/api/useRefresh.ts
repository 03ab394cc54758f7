import { useIntervalFn, useTimeoutFn } from "@vueuse/core";

import { onConnect, onNews, visibility } from "./live";
import type { News } from "./types";

/** Totals count sealed work, and sealing makes no news, so they are also read this often. */
const INTERVAL = 10_000;
/** However busy the feed is, news causes a read no more often than this: each viewer costs the proxy. */
const REST = 3000;

export type Concern = (news: News) => boolean;
export const anyNews: Concern = () => true;
export const alertNews: Concern = (news) => news.alerts.length > 0;
export const sessionNews = (id: () => string | undefined): Concern => {
  return (news) => news.spans.some((span) => span.session_id === id());
};

/** Calls `refresh` now and then while the page is seen, and soon after news that concerns it. */
export function useRefresh(refresh: () => unknown, concerns?: Concern) {
  let last = performance.now();
  function run() {
    last = performance.now();
    refresh();
  }
  const soon = useTimeoutFn(run, () => Math.max(last + REST - performance.now(), 0), { immediate: false });
  const schedule = () => soon.isPending.value || soon.start();
  onNews((news) => concerns?.(news) && schedule());
  onConnect(schedule);
  useIntervalFn(() => visibility.value === "visible" && run(), INTERVAL);
}
