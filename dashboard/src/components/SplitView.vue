<script setup lang="ts">
/** A view with an inspector beside it or, on a phone, below it. */
import { X } from "@lucide/vue";

defineProps<{ closable?: boolean; wide?: boolean }>();
defineEmits<{ close: [] }>();
</script>

<template>
  <div class="split grow" :class="{ wide }">
    <div class="card main"><slot /></div>
    <aside v-if="$slots.aside" class="card" aria-label="Inspector">
      <button v-if="closable" class="button icon quiet close" title="Close" @click="$emit('close')">
        <X />
      </button>
      <slot name="aside" />
    </aside>
  </div>
</template>

<style scoped>
.split {
  display: flex;
  gap: var(--gap);
}
.main {
  flex: 1 1 0;
}
aside {
  position: relative;
  flex: 0 0 clamp(300px, 30%, 480px);
  overflow-y: auto;
}
.wide aside {
  flex-basis: 66%;
}
.close {
  position: absolute;
  top: 8px;
  right: 8px;
}
@media (width <= 760px) {
  .split {
    flex-direction: column;
  }
  aside {
    flex-basis: 45%;
  }
}
</style>
