<script setup lang="ts" generic="Key extends string">
defineProps<{ label: string; options: Record<Key, string> }>();
const chosen = defineModel<Key>({ required: true });
</script>

<template>
  <select v-model="chosen" class="field" :aria-label="label">
    <option v-for="(text, key) in options" :key="key" :value="key">{{ text }}</option>
  </select>
</template>
