<script setup lang="ts">
import { ArrowDown, ArrowUp } from "@lucide/vue";

import type { SessionSort } from "@/api/types";

import { COLUMNS } from "./columns";

defineProps<{ sort: SessionSort; order: "asc" | "desc" }>();
defineEmits<{ sort: [by: SessionSort, order?: "asc"] }>();
</script>

<template>
  <div class="row heads">
    <span>Session</span>
    <span class="extra">State</span>
    <button
      v-for="(label, key) in COLUMNS"
      :key="key"
      class="tag"
      :class="{ extra: key !== 'cost' && key !== 'last_activity' }"
      :aria-pressed="key === sort"
      @click="$emit('sort', key, key === sort && order === 'desc' ? 'asc' : undefined)"
    >
      <component
        :is="order === 'asc' ? ArrowUp : ArrowDown"
        v-if="key === sort"
        :aria-label="`${order}ending`"
      />
      {{ label }}
    </button>
  </div>
</template>

<style scoped>
button {
  justify-content: end;
  gap: 2px;
  height: 100%;
}
button:hover,
[aria-pressed="true"] {
  color: var(--text);
}
</style>
