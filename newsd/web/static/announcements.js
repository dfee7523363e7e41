// Shows each alert once, on whatever page is open, until it is dismissed. An alert's card may be
// far down a list or filtered out of it, so this does not depend on what the page shows.

import { $, $$, element } from "./dom.js";
import { takeUnseen } from "./storage.js";

const tray = $("#announcements");
const title = document.title;

export function announce(alerts) {
  for (const alert of takeUnseen(sessionStorage, "announced", alerts)) alert.missed ? countMissed() : show(alert);
  showCount();
}

function show({ urgency, about, title, path, found_at }) {
  const tone = urgency.toLowerCase();
  const time = new Date(found_at).toLocaleTimeString([], { hour: "numeric", minute: "2-digit" });
  const heading = element("small", "", element("span", `tier ${tone}`, urgency), ` ${time} · ${about}`);
  // The newest comes first, but never above a FLASH.
  const next = tone === "flash" ? tray.firstChild : $("li:not(.flash)", tray);
  tray.insertBefore(entry(tone, path, heading, title), next);
}

// Alerts from while the page was disconnected are not news any more, so they share one line.
function countMissed() {
  const count = Number($(".missed", tray)?.dataset.count ?? 0) + 1;
  const text = `${count} earlier ${count > 1 ? "alerts" : "alert"} came while this page was not connected.`;
  const line = entry("missed fyi", "/?min_urgency=ALERT", text);
  line.dataset.count = count;
  $(".missed", tray)?.remove();
  tray.append(line);
}

function entry(className, href, ...content) {
  const open = Object.assign(element("a", "", "Open"), { href });
  const dismiss = Object.assign(element("button", "quiet", "×"), { ariaLabel: "Dismiss" });
  const line = element("li", className, element("div", "", ...content), open, dismiss);
  dismiss.onclick = () => (line.remove(), showCount());
  return line;
}

function showCount() {
  const count = $$("li:not(.missed)", tray).length;
  document.title = count ? `(${count}) ${title}` : title;
}

addEventListener("keydown", ({ key }) => key === "Escape" && (tray.replaceChildren(), showCount()));
