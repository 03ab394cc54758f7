<script setup lang="ts">
import { computed } from "vue";

import type { Spend } from "@/api/types";
import CostText from "@/components/CostText.vue";
import StatFigure from "@/components/StatFigure.vue";
import StatStrip from "@/components/StatStrip.vue";
import { compact, count, percent, plural } from "@/lib/format";

const props = defineProps<{ total?: Spend }>();
const spent = computed(() => (props.total?.calls ? props.total : undefined));
const cached = computed(() => {
  const tokens = spent.value?.tokens;
  return tokens?.input ? `${percent(tokens.cache_read / tokens.input)} from cache` : "";
});
</script>

<template>
  <StatStrip>
    <StatFigure label="Total" :note="spent?.unpriced ? `${plural(spent.unpriced, 'call')} unpriced` : ''">
      <CostText v-if="spent" :of="spent" />
      <template v-else>–</template>
    </StatFigure>
    <StatFigure label="Model calls" :note="spent?.failures ? `${count(spent.failures)} failed` : ''">
      {{ total ? count(total.calls) : "–" }}
    </StatFigure>
    <StatFigure label="Tokens in" :note="cached">{{ spent ? compact(spent.tokens.input) : "–" }}</StatFigure>
    <StatFigure label="Tokens out">{{ spent ? compact(spent.tokens.output) : "–" }}</StatFigure>
  </StatStrip>
</template>
