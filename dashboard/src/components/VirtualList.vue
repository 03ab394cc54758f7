<script setup lang="ts" generic="Item">
/** A long list of rows of one height. Only those in sight are in the page. */
import { useVirtualizer } from "@tanstack/vue-virtual";
import { computed, useTemplateRef, watch, watchEffect } from "vue";

const props = defineProps<{
  items: Item[];
  rowHeight: number;
  /** The index of a row to keep in sight. */
  current?: number;
  /** Keeps a row's element, and so its focus, when the list shifts. */
  keyOf?: (item: Item) => string;
}>();
const emit = defineEmits<{ end: [] }>();
defineSlots<{ default(props: { item: Item; index: number }): unknown }>();

const scroller = useTemplateRef<HTMLElement>("scroller");
const list = useVirtualizer(
  computed(() => ({
    count: props.items.length,
    estimateSize: () => props.rowHeight,
    getScrollElement: () => scroller.value,
    overscan: 6,
    scrollPaddingStart: props.rowHeight,
    scrollPaddingEnd: 2 * props.rowHeight,
  })),
);
const rows = computed(() =>
  list.value
    .getVirtualItems()
    .map(({ index, start }) => ({ index, start, item: props.items[index] as Item })),
);

watchEffect(() => rows.value.at(-1)?.index === props.items.length - 1 && emit("end"));
watch([() => props.current ?? -1, scroller], ([index]) => index >= 0 && list.value.scrollToIndex(index), {
  flush: "post",
});
</script>

<template>
  <div ref="scroller" class="scroller">
    <div role="none" class="extent" :style="{ height: `${items.length * rowHeight}px` }">
      <div
        v-for="{ item, index, start } in rows"
        :key="keyOf?.(item) ?? index"
        role="none"
        class="slot"
        :style="{ height: `${rowHeight}px`, top: `${start}px` }"
      >
        <slot :item="item" :index="index" />
      </div>
    </div>
  </div>
</template>

<style scoped>
.scroller {
  flex: 1 1 auto;
  min-height: 0;
  overflow: hidden auto;
  overflow-anchor: none;
  scrollbar-gutter: stable;
}
.extent {
  position: relative;
}
.slot {
  position: absolute;
  display: grid;
  width: 100%;
}
</style>
