<script setup lang="ts">
/** A span's input, output or error. What the content policy dropped reads as withheld, not as empty. */
import { EyeOff } from "@lucide/vue";
import { computed } from "vue";

import type { Span } from "@/api/types";

const props = defineProps<{ span: Span; field: "input" | "output" | "error" }>();
const label = computed(() => {
  const [input, output] = props.span.kind === "tool" ? ["Arguments", "Result"] : ["Prompt", "Response"];
  return { input, output, error: "Error" }[props.field];
});
const withheld = computed(() => props.span.withheld.includes(props.field));
</script>

<template>
  <div v-if="withheld || span[field]" class="content">
    <h3 class="muted small">{{ label }}</h3>
    <p v-if="withheld" class="line muted small withheld"><EyeOff />Withheld by the content policy</p>
    <pre v-else :class="field">{{ span[field] }}</pre>
  </div>
</template>

<style scoped>
h3 {
  margin-bottom: 4px;
  font-weight: 500;
}
pre {
  max-height: 280px;
  overflow-y: auto;
}
.error {
  background: var(--bad-soft);
  color: var(--bad);
}
.withheld {
  padding: 7px 10px;
  border: 1px dashed var(--line-strong);
  border-radius: 6px;
}
</style>
