// Decides when the page is fetched again, and says so when it cannot be.

import { signInAgain } from "./api.js";
import { $, pageOf } from "./dom.js";
import { showTrouble } from "./messages.js";
import { morphTo } from "./morph.js";

const PATIENCE_MS = 30_000;
const SLOW_MS = 3000;
const STALE_MS = 60_000;
// A page rests for this many times what it took to fetch, so a slow one cannot keep newsd busy.
const REST_FACTOR = 3;

const address = () => location.pathname + location.search;
let drawnAddress = address();
let drawnAt = new Date();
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
  // A phone that wakes out of reach must not show last night's page as current while it waits.
  if (Date.now() - drawnAt > STALE_MS) timer = setTimeout(showUnreachable, SLOW_MS);
  [isFetching, isOutOfDate] = [true, false];
  const answer = await fetchPage().catch(() => null);
  if (request !== latestRequest) return;
  isFetching = false;
  restMs = Math.min(Math.max(250, REST_FACTOR * (performance.now() - startedAt)), PATIENCE_MS);
  if (answer) draw(answer);
  else showUnreachable();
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
  if (response.redirected) return signInAgain();
  if (!response.ok) {
    const problem = $("#problem", page)?.textContent;
    if (!problem) return showUnreachable(); // a proxy's answer
    return showTrouble($("#problem") ? "" : problem); // an error page has said it already
  }
  showTrouble("");
  morphTo(page, drawnAddress !== address());
  [drawnAddress, drawnAt] = [address(), new Date()];
}

function showUnreachable() {
  const when = drawnAt.toLocaleString("en", { weekday: "short", hour: "numeric", minute: "2-digit" });
  showTrouble(`newsd is not answering, so this page is as it was on ${when}. Check that newsd is running.`);
}

function schedule() {
  if (isFetching) return;
  clearTimeout(timer);
  if (document.hidden) return;
  const everyS = $("[data-unfinished]") ? 2 : ($("main").dataset.refreshS ?? 15);
  timer = setTimeout(refresh, isOutOfDate ? restMs : Math.max(everyS * 1000, restMs));
}

document.addEventListener("visibilitychange", () => document.hidden || refresh());
schedule();
