// Changes <main> to match a fresh copy, keeping what the user has opened, typed or focused.

import { Idiomorph } from "./vendor/idiomorph-0.8.0.esm.js";
import { $, $$ } from "./dom.js";
import { holdingScroll } from "./scroll.js";

const KEPT = "[data-keep], #offline, noscript, form:has([data-preview]) output";
const FIELD = "input:not([type=hidden]), select, textarea";

// For each form, the names of the fields that the user has changed. Its other fields follow the
// server, so that saving one does not undo a change made elsewhere to another.
const unsaved = new WeakMap();
const isUnsaved = (field) => unsaved.get(field.form)?.has(field.name);
addEventListener("input", ({ target: { form, name } }) => form && unsaved.set(form, new Set(unsaved.get(form)).add(name)), true);

// The next redraw may replace this form's fields with what the server has.
export const markSaved = (form) => unsaved.delete(form);

// `isNewView` is for a change of address, after which nothing of the old list should stay.
export function morphTo(page, isNewView) {
  const focused = document.activeElement;
  const callbacks = {
    beforeNodeMorphed: (node) => !(node.matches?.(KEPT) || (node.matches?.(FIELD) && isUnsaved(node))),
    beforeAttributeUpdated: (name) => name !== "open" && name !== "aria-busy",
    // A card in use stays, even when newer ones have pushed it off the page.
    beforeNodeRemoved: (node) => isNewView || !(node.matches?.(".card") && isInUse(node)),
    afterNodeAdded: (node) => isNewView || (node.matches?.(".card") && highlight(node)),
  };
  [document, page].forEach(identifyForms);
  holdingScroll(() => Idiomorph.morph($("main"), $("main", page), { callbacks, restoreFocus: false }));
  // Some browsers drop the focus of an element that is moved.
  if (document.activeElement !== focused) focused?.focus({ preventScroll: true });
}

// Names each form by what it does, so that one row's form is never morphed into another's.
// On a card it goes by the card, since a story's form moves on to the story's latest signal.
function identifyForms(page) {
  const counts = new Map();
  for (const form of $$("form", page)) {
    const [method, path] = form.dataset.api?.split(" ") ?? ["GET", form.getAttribute("action")];
    const name = `${method}-${form.closest(".card")?.id ?? path}`;
    counts.set(name, (counts.get(name) ?? 0) + 1);
    if (!form.hasAttribute("id")) form.setAttribute("id", `${name}-${counts.get(name)}`);
  }
}

function isInUse(card) {
  return $("[open], :focus", card) || $$("form", card).some((form) => unsaved.has(form));
}

function highlight(card) {
  if (matchMedia("(prefers-reduced-motion: reduce)").matches) return;
  const background = "color-mix(in srgb, var(--paint, var(--accent)) 16%, var(--panel))";
  card.animate({ background, offset: 0 }, { duration: 4000, easing: "ease-out" });
}
