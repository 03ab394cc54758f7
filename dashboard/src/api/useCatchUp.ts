import { onNews } from "./live";
import type { Span } from "./types";

/**
 * Wraps a read of spans so that it also gives the news heard meanwhile. Applying that after the answer
 * keeps an answer that was slow to arrive from undoing what the live feed has said since.
 */
export function useCatchUp() {
  const listening = new Set<Span[]>();
  onNews(({ spans }) => listening.forEach((heard) => heard.push(...spans)));

  return async function caughtUp<Data>(read: () => Promise<Data>): Promise<[Data, Span[]]> {
    const heard: Span[] = [];
    listening.add(heard);
    try {
      return [await read(), heard];
    } finally {
      listening.delete(heard);
    }
  };
}
