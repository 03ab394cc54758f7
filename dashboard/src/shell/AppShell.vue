<script setup lang="ts">
import { settings, loadSettings } from "@/api/account";
import { needsSignIn } from "@/api/client";
import { useQuery } from "@/api/useQuery";
import QueryState from "@/components/QueryState.vue";

import AppFrame from "./AppFrame.vue";
import SignIn from "./SignIn.vue";

const start = useQuery(
  () => null,
  () => loadSettings().then(() => true),
  { final: () => true },
);
</script>

<template>
  <SignIn v-if="needsSignIn" />
  <AppFrame v-else-if="settings" />
  <QueryState v-else :query="start" />
</template>
