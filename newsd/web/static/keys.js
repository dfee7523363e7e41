// Keyboard shortcuts: j and k move between cards, and / searches.

import { $, $$ } from "./dom.js";

addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.target.matches("input:not([type=radio]), select, textarea")) return;
  const step = { j: 1, k: -1 }[event.key];
  if (step) {
    const cards = $$(".card");
    const next = cards[Math.max(cards.indexOf(event.target.closest(".card")) + step, 0)];
    if (next) ($("summary", next)?.focus({ preventScroll: true }), next.scrollIntoView({ block: "nearest" }));
  } else if (event.key === "/" && $("[type=search]")) {
    event.preventDefault();
    $("[type=search]").focus();
  }
});
