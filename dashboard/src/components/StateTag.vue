<script setup lang="ts">
import type { Look } from "@/lib/vocabulary";

defineProps<{ look: Look; iconOnly?: boolean }>();
</script>

<template>
  <span class="tag" :class="look.tone" :title="iconOnly ? look.label : undefined">
    <component :is="look.icon" /><span :class="{ unseen: iconOnly }">{{ look.label }}</span>
  </span>
</template>

<style scoped>
.tag {
  position: relative;
}
</style>
