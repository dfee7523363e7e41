// The two places where the page speaks: a passing toast, and a standing notice of trouble.

import { $ } from "./dom.js";
import { holdingScroll } from "./scroll.js";

let toastTimer;

export function toast(text, isBad = false) {
  Object.assign($("#toast"), { textContent: text, className: isBad ? "toast bad" : "toast" });
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => ($("#toast").textContent = ""), isBad || text.length > 60 ? 10_000 : 4000);
}

export function showTrouble(text) {
  if ($("#offline").textContent === text) return;
  holdingScroll(() => Object.assign($("#offline"), { hidden: !text, textContent: text }));
}
