import { useEventListener } from "@vueuse/core";

const TYPING = "input:not([type=range]), select, textarea, dialog *";

/** Shortcuts for the whole view, by `KeyboardEvent.key`. They leave alone what the focused control needs. */
export function useKeys(actions: Record<string, () => unknown>) {
  useEventListener("keydown", (event) => {
    const action = actions[event.key];
    const target = event.target as Element;
    if (!action || event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey) return;
    if (target.matches(TYPING) || (event.key === " " && target.matches("button"))) return;
    if (event.key === "Enter" && target.matches("a, button")) return;
    event.preventDefault();
    action();
  });
}
