<script setup lang="ts">
import { Activity, Bell, ChartGantt, Coins, Flame, Layers, ListTree } from "@lucide/vue";
import { useRoute } from "vue-router";

defineProps<{ openAlerts: string }>();
const route = useRoute();
const TABS = [
  { path: "/", label: "Overview", icon: Activity },
  { path: "/sessions", label: "Sessions", icon: Layers },
  { path: "/cost", label: "Cost", icon: Coins },
  { path: "/alerts", label: "Alerts", icon: Bell },
  { path: "/timeline", label: "Timeline", icon: ChartGantt },
  { path: "/navigator", label: "Navigator", icon: ListTree },
  { path: "/phoenix", label: "Phoenix", icon: Flame },
];
const isCurrent = (path: string) => route.path.split("/")[1] === path.slice(1);
</script>

<template>
  <nav aria-label="Views">
    <RouterLink
      v-for="tab in TABS"
      :key="tab.path"
      :to="tab.path"
      :aria-current="isCurrent(tab.path) ? 'page' : undefined"
    >
      <component :is="tab.icon" />
      {{ tab.label }}
      <span v-if="tab.path === '/alerts' && openAlerts" class="badge number">{{ openAlerts }}</span>
    </RouterLink>
  </nav>
</template>

<style scoped>
nav {
  display: flex;
  align-self: stretch;
  overflow-x: auto;
}
a {
  position: relative;
  display: flex;
  flex: none;
  align-items: center;
  gap: 6px;
  padding: 0 10px;
  color: var(--muted);
  font-weight: 500;
}
a:hover,
a[aria-current] {
  color: var(--text);
}
a[aria-current] {
  box-shadow: inset 0 -2px var(--accent);
}
.badge {
  padding: 0 6px;
  border-radius: 9px;
  background: var(--warn-soft);
  color: var(--warn);
  font-size: 11px;
  font-weight: 600;
}
@media (760px < width <= 1050px) {
  svg {
    display: none;
  }
}
@media (width <= 760px) {
  nav {
    position: fixed;
    inset: auto 0 0;
    z-index: 2;
    height: 52px;
    border-top: 1px solid var(--line);
    background: var(--surface);
  }
  a {
    flex: 1;
    flex-direction: column;
    justify-content: center;
    gap: 3px;
    padding: 0;
    font-size: 10px;
  }
  a[aria-current] {
    box-shadow: inset 0 2px var(--accent);
  }
  svg.lucide {
    width: 17px;
    height: 17px;
  }
  .badge {
    position: absolute;
    top: 3px;
    left: 56%;
    padding: 0 4px;
    font-size: 10px;
  }
}
</style>
