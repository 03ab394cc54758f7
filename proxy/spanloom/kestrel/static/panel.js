// The dashboard opens in its own tab: it is on another origin, with its own sign-in.
import { registerPanel } from "/js/ui-ext/panels.js";

const DASHBOARD = "http://127.0.0.1:8888/";

function element(tag, properties) {
  return Object.assign(document.createElement(tag), properties);
}

function render(container) {
  const link = element("a", {
    href: DASHBOARD,
    target: "_blank",
    rel: "noopener noreferrer",
    textContent: "Open the Spanloom dashboard",
  });
  link.style.cssText =
    "display:inline-block;padding:.6em 1.2em;border:1px solid;border-radius:6px;color:inherit;text-decoration:none";
  const panel = element("section");
  panel.style.padding = "2em";
  panel.append(
    element("h2", { textContent: "Observability" }),
    element("p", { textContent: "Live activity, cost, alerts, replay, Timeline and Navigator for this fleet." }),
    link,
    element("p", { textContent: `It is at ${DASHBOARD}. SPANLOOM_DASHBOARD_URL on the host sets another address.` }),
  );
  container.replaceChildren(panel);
}

registerPanel({ panelId: "observability", label: "Observability", render });
