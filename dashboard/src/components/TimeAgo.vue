<script setup lang="ts">
import { ago, moment } from "@/lib/format";
import { now } from "@/lib/now";

defineProps<{ time: number }>();
</script>

<template>
  <span class="number muted small" :title="moment(time)">{{ ago(time, now) }}</span>
</template>
