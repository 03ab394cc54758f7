<script setup lang="ts">
import { ExternalLink } from "@lucide/vue";

defineProps<{ href?: string }>();
</script>

<template>
  <a v-if="href" class="button" :href="href" target="_blank" rel="noopener noreferrer">
    <slot>Phoenix</slot><ExternalLink />
  </a>
</template>
