import createClient, { type Middleware } from "openapi-fetch";
import { ref } from "vue";

import type { paths } from "./schema";

const PATIENCE = 30_000;

export class ApiError extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message.charAt(0).toUpperCase() + message.slice(1));
  }
}

export const needsSignIn = ref(false);

const failures: Middleware = {
  onError: () => new ApiError(0, "Spanloom does not answer"),
  async onResponse({ response }) {
    if (response.ok) return;
    if (response.status === 401) needsSignIn.value = true;
    const problem = await response.json().catch(() => ({}));
    throw new ApiError(response.status, problem.error ?? `Spanloom answered ${response.status}`);
  },
};

export const api = createClient<paths>({
  fetch: (request) => fetch(request, { signal: AbortSignal.timeout(PATIENCE) }),
});
api.use(failures);

/** A failure has been thrown by now, so the data is there. */
export async function answer<Data>(request: Promise<{ data?: Data }>): Promise<Data> {
  return (await request).data as Data;
}

/** The answer, or null where there is no such thing. */
export function unlessGone<Data>(request: Promise<Data>): Promise<Data | null> {
  return request.catch((error) => {
    if (error instanceof ApiError && error.status === 404) return null;
    throw error;
  });
}
