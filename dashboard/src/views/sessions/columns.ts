import type { SessionSort } from "@/api/types";

/** The columns that sort, in their order. */
export const COLUMNS: Record<SessionSort, string> = {
  start: "Started",
  duration: "Duration",
  turns: "Turns",
  tool_calls: "Tool calls",
  failures: "Failed",
  tokens: "Tokens",
  cost: "Cost",
  last_activity: "Last active",
};
