import "@fontsource-variable/inter/wght.css";
import "./styles/tokens.css";
import "./styles/base.css";
import "./styles/controls.css";
import "./styles/layout.css";

import { createApp } from "vue";

import { router } from "./router";
import AppShell from "./shell/AppShell.vue";

createApp(AppShell).use(router).mount("#app");
