<script setup lang="ts">
import { TriangleAlert } from "@lucide/vue";
</script>

<template>
  <p role="alert" class="line notice">
    <TriangleAlert /><span class="wrap"><slot /></span>
  </p>
</template>

<style scoped>
.notice {
  flex: none;
  padding: 7px var(--pad);
  border-radius: 6px;
  background: var(--warn-soft);
  color: var(--warn);
}
</style>
