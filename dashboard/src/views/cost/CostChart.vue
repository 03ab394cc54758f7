<script setup lang="ts">
import { BarController, BarElement, CategoryScale, Chart, Legend, LinearScale, Tooltip } from "chart.js";
import { onMounted, onUnmounted, useTemplateRef, watch } from "vue";

import type { CostSeries } from "@/api/types";
import { isDark } from "@/lib/theme";

import { chartConfig } from "./chartConfig";

Chart.register(BarController, BarElement, CategoryScale, Legend, LinearScale, Tooltip);

const props = defineProps<{ series: CostSeries; by: string; period: string }>();
const canvas = useTemplateRef("canvas");
let chart: Chart<"bar", (number | null)[]> | undefined;

function draw() {
  const config = chartConfig(props.series, props.by, props.period);
  if (chart) Object.assign(chart, { data: config.data, options: config.options }).update();
  else if (canvas.value) chart = new Chart(canvas.value, config);
}

onMounted(draw);
watch([() => JSON.stringify(props.series), isDark], draw, { flush: "post" });
onUnmounted(() => chart?.destroy());
</script>

<template>
  <div class="grow holder">
    <canvas
      ref="canvas"
      role="img"
      :aria-label="`Cost over time by ${by}. The table below has the totals.`"
    />
  </div>
</template>

<style scoped>
.holder {
  position: relative;
  margin: var(--pad) var(--pad) 4px;
}
</style>
