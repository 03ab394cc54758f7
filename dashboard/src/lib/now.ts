import { useTimestamp } from "@vueuse/core";

/** One clock for every age on the page. */
export const now = useTimestamp({ interval: 1000 });
