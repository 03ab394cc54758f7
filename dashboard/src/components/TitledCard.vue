<script setup lang="ts">
defineProps<{ title: string; note?: string }>();
</script>

<template>
  <section class="card" :aria-label="title">
    <header class="line">
      <h2>{{ title }}</h2>
      <span v-if="note" class="muted small clip">{{ note }}</span>
      <span class="line push small"><slot name="actions" /></span>
    </header>
    <slot />
  </section>
</template>

<style scoped>
header {
  flex: none;
  height: 38px;
  padding: 0 var(--pad);
  border-bottom: 1px solid var(--line);
}
h2,
.push {
  flex: none;
}
</style>
