import type { Page } from "./types";
import { useQuery, type Query, type QueryOptions } from "./useQuery";

/** A list that someone has scrolled further into than this is left as it is. */
const MOST_REFRESHED = 5;

export interface Pages<Result> extends Query<Result> {
  more(): void;
}

/** A query whose answer grows by a page at each `more()`. */
export function usePages<Question, Result extends Page<unknown>>(
  question: () => Question,
  ask: (question: Question, cursor?: string) => Promise<Result>,
  options: QueryOptions<Result> = {},
): Pages<Result> {
  let held = { key: "", pages: 1 };
  let extending = false;

  async function extend(asked: Question, list: Result): Promise<Result> {
    const page = await ask(asked, list.next ?? undefined);
    return { ...page, items: [...list.items, ...page.items] };
  }

  async function read(asked: Question) {
    const key = JSON.stringify(asked);
    if (key !== held.key) held = { key, pages: 1 };
    else if (extending && query.data) return extend(asked, query.data);
    let list = await ask(asked);
    for (let page = 1; page < held.pages && list.next; page++) list = await extend(asked, list);
    return list;
  }

  function more() {
    if (!query.data?.next || query.loading || query.error) return;
    held.pages++;
    extending = true;
    query.reload();
    extending = false;
  }

  const query: Query<Result> = useQuery(question, read, {
    final: () => held.pages > MOST_REFRESHED,
    ...options,
  });
  return Object.assign(query, { more });
}
