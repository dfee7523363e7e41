// Keeps what the user is looking at in its place while the page changes around it.
// Browsers' own scroll anchoring gives up when its anchor moves, and Safari has none.

import { $$ } from "./dom.js";

const topOf = (node) => node.getBoundingClientRect().top;

function isInSight(node) {
  const { top, bottom, height } = node.getBoundingClientRect();
  return height > 0 && bottom > 0 && top < innerHeight;
}

export function holdingScroll(change) {
  // At the very top, what is new should push the rest down and be seen.
  if (!scrollY) return change();
  // What is in use comes first. Failing that, the smallest parts, as a list stays while its rows move.
  const choices = ["main :focus", "main details[open]", "main [id]:not(:has([id]))"].map((selector) =>
    $$(selector).filter(isInSight).map((node) => ({ node, top: topOf(node) })),
  );
  change();
  const anchors = choices.map((each) => each.filter(({ node }) => node.offsetParent)).find((each) => each.length);
  if (!anchors) return;
  // The median, so that one card which moves up the list does not take the window with it.
  const shifts = anchors.map(({ node, top }) => topOf(node) - top).sort((a, b) => a - b);
  scrollBy({ top: shifts[shifts.length >> 1], behavior: "instant" });
}
