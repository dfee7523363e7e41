// Decides when the page is fetched again, and says so when it cannot be.

import { $, pageOf } from "./dom.js";
import { showTrouble } from "./messages.js";
import { morphTo } from "./morph.js";

const UNREACHABLE = "newsd is not answering, so this page may be out of date. Check that it is running.";
const PATIENCE_MS = 30_000;
// A page rests for this many times what it took to fetch, so a slow one cannot keep newsd busy.
const REST_FACTOR = 3;

const address = () => location.pathname + location.search;
let drawnAddress = address();
let latestRequest = 0;
let isFetching = false;
let isOutOfDate = false;
let restMs = 250;
let timer;

// Redraws now. An answer still on its way is dropped, as it may be from before a change.
export async function refresh() {
  const request = ++latestRequest;
  const startedAt = performance.now();
  clearTimeout(timer);
  [isFetching, isOutOfDate] = [true, false];
  const answer = await fetchPage().catch(() => null);
  if (request !== latestRequest) return;
  isFetching = false;
  restMs = Math.min(Math.max(250, REST_FACTOR * (performance.now() - startedAt)), PATIENCE_MS);
  if (answer) draw(answer);
  else showTrouble(UNREACHABLE);
  schedule();
}

// Redraws once for any number of calls in a burst.
export function refreshSoon() {
  if (isOutOfDate) return;
  isOutOfDate = true;
  schedule();
}

async function fetchPage() {
  const response = await fetch(address(), { signal: AbortSignal.timeout(PATIENCE_MS) });
  return { response, page: await pageOf(response) };
}

function draw({ response, page }) {
  if (response.redirected) return location.assign(response.url);
  // An error page has said what is wrong already.
  if (!response.ok) return showTrouble($("#problem") ? "" : ($("#problem", page)?.textContent ?? UNREACHABLE));
  showTrouble("");
  morphTo(page, drawnAddress !== address());
  drawnAddress = address();
}

function schedule() {
  if (isFetching) return;
  clearTimeout(timer);
  if (document.hidden) return;
  const everyS = $("[data-unfinished]") ? 2 : ($("main").dataset.refreshS ?? 30);
  timer = setTimeout(refresh, isOutOfDate ? restMs : Math.max(everyS * 1000, restMs));
}

document.addEventListener("visibilitychange", () => document.hidden || refresh());
schedule();
