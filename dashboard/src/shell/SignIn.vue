<script setup lang="ts">
import { useTitle } from "@vueuse/core";
import { ref } from "vue";

import { signIn } from "@/api/account";
import { useAction } from "@/api/useAction";

useTitle("Sign in · Spanloom");
const token = ref("");
const submit = useAction(() => signIn(token.value));
</script>

<template>
  <main>
    <form class="card stack" @submit.prevent="submit.run">
      <h1 class="line"><img src="./mark.svg" alt="" width="24" height="24" />Sign in to Spanloom</h1>
      <p class="muted">Use a token with the <code>read</code> or <code>admin</code> role.</p>
      <label>
        <b>Token</b>
        <input
          v-model="token"
          class="field"
          type="password"
          autocomplete="current-password"
          required
          autofocus
        />
      </label>
      <p v-if="submit.error" role="alert" class="bad">{{ submit.error }}</p>
      <button class="button primary" :disabled="submit.busy">Sign in</button>
    </form>
  </main>
</template>

<style scoped>
main {
  display: grid;
  place-items: center;
  height: 90dvh;
  padding: var(--pad);
}
form {
  width: min(360px, 100%);
  padding: 24px;
}
label {
  display: grid;
  gap: 4px;
}
.field,
.button {
  height: 36px;
}
</style>
