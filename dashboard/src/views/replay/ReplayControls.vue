<script setup lang="ts">
import { ChevronLeft, ChevronRight, CircleX, FastForward, Pause, Play } from "@lucide/vue";
import { computed, toRefs, type Reactive } from "vue";

import type { Span } from "@/api/types";
import ChoiceField from "@/components/ChoiceField.vue";
import { count } from "@/lib/format";
import { useKeys } from "@/lib/useKeys";

import type { usePlayer } from "./usePlayer";

const SPEEDS = { "1": "1×", "2": "2×", "4": "4×", "16": "16×", "64": "64×" };
const props = defineProps<{ player: Reactive<ReturnType<typeof usePlayer>>; events: Span[] }>();
const { index, playing, speed, skipIdle, failures, nextError } = toRefs(props.player);
const { jump, toggle } = props.player;

const last = computed(() => props.events.length - 1);
/** Where the failures are, in steps of half a percent, so that thousands make no more marks. */
const marks = computed(
  () => new Set(failures.value.map((place) => Math.round((200 * place) / (last.value || 1)) / 2)),
);

function shiftSpeed(by: number) {
  const speeds = Object.keys(SPEEDS);
  speed.value = speeds[speeds.indexOf(speed.value) + by] ?? speed.value;
}

const [back, on] = [() => jump(index.value - 1), () => jump(index.value + 1)];
useKeys({
  " ": toggle,
  ArrowLeft: back,
  ArrowUp: back,
  ArrowRight: on,
  ArrowDown: on,
  Home: () => jump(0),
  End: () => jump(last.value),
  e: () => jump(nextError.value),
  i: () => (skipIdle.value = !skipIdle.value),
  "-": () => shiftSpeed(-1),
  "+": () => shiftSpeed(1),
  "=": () => shiftSpeed(1),
});
</script>

<template>
  <div class="cluster">
    <button class="button icon primary" :title="playing ? 'Pause' : 'Play'" @click="toggle">
      <component :is="playing ? Pause : Play" />
    </button>
    <button class="button icon" title="Step back" @click="back"><ChevronLeft /></button>
    <button class="button icon" title="Step forward" @click="on"><ChevronRight /></button>
    <div class="scrubber">
      <span class="marks"><i v-for="place in marks" :key="place" :style="{ left: `${place}%` }" /></span>
      <input
        type="range"
        aria-label="Position"
        :max="last"
        :value="index"
        @input="jump(($event.target as HTMLInputElement).valueAsNumber)"
      />
    </div>
    <span class="number muted small position">{{ count(index + 1) }} / {{ count(events.length) }}</span>
    <ChoiceField v-model="speed" label="Speed" :options="SPEEDS as Record<string, string>" />
    <button class="button" :aria-pressed="skipIdle" @click="skipIdle = !skipIdle">
      <FastForward />Skip idle
    </button>
    <button class="button" :disabled="nextError === undefined" @click="jump(nextError)">
      <CircleX />Next error
    </button>
  </div>
</template>

<style scoped>
.scrubber {
  position: relative;
  display: flex;
  flex: 1 1 140px;
}
input {
  width: 100%;
  accent-color: var(--accent);
}
.marks {
  position: absolute;
  inset: -5px 8px auto;
}
i {
  position: absolute;
  width: 2px;
  height: 6px;
  margin-left: -1px;
  background: var(--bad);
}
.position {
  min-width: 48px;
}
</style>
