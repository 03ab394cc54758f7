<script setup lang="ts">
/** A span on one line: its kind, its name, and the gist of what it did. */
import { computed } from "vue";

import type { Span } from "@/api/types";
import { compact, dollars, dotted, totalTokens } from "@/lib/format";
import { KINDS, spanTitle } from "@/lib/vocabulary";

import StateTag from "./StateTag.vue";

const props = defineProps<{ span: Span }>();

/** Arguments read better on one line without their JSON. */
function plain(input: string) {
  try {
    const values = Object.values(input.startsWith("{") ? JSON.parse(input) : [input]);
    return values.filter((value) => typeof value !== "object").join(" ") || input;
  } catch {
    return input;
  }
}

const gist = computed(() => {
  const { error, tokens, cost, input } = props.span;
  if (error) return error;
  if (tokens) return dotted(`${compact(totalTokens({ tokens }))} tokens`, cost !== null && dollars(cost));
  return plain(input ?? "");
});
</script>

<template>
  <span class="line">
    <StateTag :look="KINDS[span.kind]" icon-only />
    <span class="clip muted">
      <bdi :class="{ name: span.kind !== 'llm' }">{{ spanTitle(span) }}</bdi>
      <bdi class="gist small">{{ gist }}</bdi>
    </span>
  </span>
</template>

<style scoped>
.name {
  color: var(--text);
  font-weight: 500;
}
.gist {
  margin-left: 8px;
}
</style>
