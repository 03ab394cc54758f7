<script setup lang="ts">
/** Stops a session, after asking, or releases it. */
import { Ban, Play } from "@lucide/vue";
import { ref, useTemplateRef } from "vue";

import { adminHint, isAdmin } from "@/api/account";
import { api } from "@/api/client";
import { useAction } from "@/api/useAction";

const props = defineProps<{ sessionId: string; stopped: boolean }>();
const emit = defineEmits<{ changed: [] }>();
const dialog = useTemplateRef<HTMLDialogElement>("dialog");
const reason = ref("");

const change = useAction(async () => {
  dialog.value?.close();
  const params = { path: { session_id: props.sessionId } };
  if (props.stopped) await api.DELETE("/api/sessions/{session_id}/stop", { params });
  else await api.POST("/api/sessions/{session_id}/stop", { params, body: { reason: reason.value } });
  emit("changed");
});
</script>

<template>
  <button
    class="button"
    :disabled="!isAdmin || change.busy"
    :title="adminHint"
    @click="stopped ? change.run() : dialog?.showModal()"
  >
    <component :is="stopped ? Play : Ban" />{{ stopped ? "Release session" : "Stop session" }}
  </button>
  <span v-if="change.error" role="alert" class="bad">{{ change.error }}</span>
  <dialog ref="dialog" aria-label="Stop this session?">
    <form class="stack" @submit.prevent="change.run">
      <h2>Stop this session?</h2>
      <p class="muted">
        Its tool calls are refused until you release it, if the agent was wired with
        <code>spanloom connect --enforce</code>. Other agents carry on.
      </p>
      <label>Reason, which the agent is told<input v-model="reason" class="field" maxlength="1000" /></label>
      <div class="line">
        <button type="button" class="button push" @click="dialog?.close()">Cancel</button>
        <button class="button primary">Stop</button>
      </div>
    </form>
  </dialog>
</template>

<style scoped>
dialog {
  width: 420px;
  margin: 20dvh auto auto;
  padding: 20px;
  border: 1px solid var(--line-strong);
  border-radius: var(--radius);
  background: var(--surface);
  color: inherit;
}
dialog::backdrop {
  background: rgb(0 0 0 / 45%);
}
h2 {
  font-size: var(--text-l);
}
label {
  display: grid;
  gap: 4px;
}
</style>
