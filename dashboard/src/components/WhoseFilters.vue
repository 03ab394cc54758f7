<script setup lang="ts">
import WhoseFilter from "./WhoseFilter.vue";
</script>

<template>
  <WhoseFilter level="project" />
  <WhoseFilter level="agent" />
  <WhoseFilter level="user" />
</template>
