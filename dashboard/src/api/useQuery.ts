import { shallowReactive, watch } from "vue";

import { useRefresh, type Concern } from "./useRefresh";

export interface Query<Data> {
  data?: Data;
  error?: Error;
  loading: boolean;
  reload(): Promise<void>;
}

export interface QueryOptions<Data> {
  /** News that makes the answer stale. */
  concerns?: Concern;
  /** Show the last question's answer until the next is here. */
  keep?: boolean;
  /** An answer that is not worth asking for again. */
  final?: (data: Data) => boolean;
}

/** The answer to a question that may change, kept fresh. Only the latest request's answer is shown. */
export function useQuery<Question, Data>(
  question: () => Question,
  ask: (question: Question) => Promise<Data>,
  { concerns, keep, final }: QueryOptions<Data> = {},
): Query<Data> {
  const query = shallowReactive<Query<Data>>({ data: undefined, error: undefined, loading: false, reload });
  let latest = 0;

  async function reload() {
    const mine = ++latest;
    query.loading = true;
    const outcome = await ask(question()).then(
      (data) => ({ data, error: undefined }),
      (error: Error) => ({ error }),
    );
    if (mine === latest) Object.assign(query, outcome, { loading: false });
  }

  watch(
    () => JSON.stringify(question()),
    async () => {
      Object.assign(query, { data: keep ? query.data : undefined, error: undefined });
      await reload();
      if (query.error) query.data = undefined; // it answers another question
    },
    { immediate: true },
  );
  useRefresh(() => {
    const settled = !query.error && query.data !== undefined && final?.(query.data);
    if (!query.loading && !settled) reload();
  }, concerns);
  return query;
}
