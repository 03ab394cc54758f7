<script setup lang="ts">
/** Names and values. A fact without a value is left out; the slot adds pairs that need markup. */
defineProps<{ facts: Record<string, string | number | false | null | undefined> }>();
</script>

<template>
  <dl>
    <slot />
    <template v-for="(value, name) in facts" :key="name">
      <template v-if="value">
        <dt>{{ name }}</dt>
        <dd :class="{ mono: name.endsWith(' id') }">{{ value }}</dd>
      </template>
    </template>
  </dl>
</template>

<style scoped>
dl {
  display: grid;
  grid-template-columns: 88px 1fr;
  align-items: baseline;
  gap: 4px 10px;
  overflow-wrap: anywhere;
}
dl :deep(dt) {
  color: var(--muted);
  font-size: var(--text-s);
}
</style>
