/** Questions that several views ask. */
import { answer, api, unlessGone } from "./client";
import type { Span, Turn } from "./types";

export const getSession = (session_id: string) =>
  answer(api.GET("/api/sessions/{session_id}", { params: { path: { session_id } } }));

export const getSpan = (span_id: string, session_id?: string) =>
  answer(api.GET("/api/spans/{span_id}", { params: { path: { span_id }, query: { session_id } } }));

export const getTurns = (session_id: string, query: { turn?: number; limit?: number; cursor?: string }) =>
  answer(api.GET("/api/sessions/{session_id}/turns", { params: { path: { session_id }, query } }));

export const getEvents = (session_id: string, query: { turn?: number; limit?: number; cursor?: string }) =>
  answer(api.GET("/api/sessions/{session_id}/events", { params: { path: { session_id }, query } }));

export async function findTurn(session: string, turn: number): Promise<Turn | undefined> {
  const page = await unlessGone(getTurns(session, { turn, limit: 1 }));
  return page?.items.find((item) => item.span.turn === turn);
}

/** What a link names. The session and turn are there in case the span is gone. */
export interface Place {
  session?: string;
  turn?: string;
  span?: string;
}

/** The span that a link means, or else its turn, with a notice if that is not what was asked for. */
export async function locate({ session, turn, span }: Place): Promise<{ span?: Span; notice?: string }> {
  const exact = span && (await unlessGone(getSpan(span, session)));
  if (exact) return { span: exact };
  const around = session && turn ? await findTurn(session, Number(turn)) : undefined;
  if (span) {
    const instead = around ? `Showing its turn, ${around.span.turn}.` : "Its turn was not found either.";
    return { span: around?.span, notice: `Span ${span} is no longer stored. ${instead}` };
  }
  return { span: around?.span, notice: turn && !around ? `Turn ${turn} is no longer stored.` : undefined };
}
