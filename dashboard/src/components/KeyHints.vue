<script setup lang="ts">
/** `keys` maps keys, with spaces between them, to what they do. */
defineProps<{ keys: Record<string, string> }>();
</script>

<template>
  <p class="cluster hints muted small wide-only">
    <span v-for="(action, names) in keys" :key="names" class="tag">
      <kbd v-for="name in names.split(' ')" :key="name">{{ name }}</kbd>{{ action }}
    </span>
  </p>
</template>

<style scoped>
.hints {
  gap: 4px 14px;
}
</style>
