// Hears of changes as they happen. A browser allows six connections to a host, so one tab holds
// the stream and passes each update on to the others.

const NAME = "newsd-updates";
const RETRY_MS = 10_000;

const otherTabs = new BroadcastChannel(NAME);
let listener;
let stream;
let retry;

// Calls `onUpdate({ state, alerts }, isFirstHand)` at each change, and when the connection does.
export function listen(onUpdate) {
  listener = onUpdate;
  otherTabs.onmessage = ({ data }) => hear(data, false);
  if (navigator.locks) return takeTurns();
  // Over plain HTTP there are no locks, so each tab holds a stream while it is in sight.
  const follow = () => (document.hidden ? disconnect() : connect());
  document.addEventListener("visibilitychange", follow);
  follow();
}

// A tab that comes into sight takes the stream over, as a phone may freeze a hidden one.
async function takeTurns() {
  let waiting;
  document.addEventListener("visibilitychange", () => document.hidden || stream || waiting.abort());
  for (let steal = !document.hidden; ; steal = waiting.signal.aborted) {
    waiting = new AbortController();
    const holdUntilTaken = () => new Promise(connect);
    await navigator.locks.request(NAME, steal ? { steal } : { signal: waiting.signal }, holdUntilTaken).catch((error) => {
      if (error.name !== "AbortError") throw error;
    });
    disconnect();
  }
}

// The position outlives the page, so that no alert slips by between one page and the next.
function connect() {
  disconnect();
  stream = new EventSource(`/api/v1/updates?after=${sessionStorage.getItem("position") ?? ""}`);
  stream.addEventListener("update", ({ data, lastEventId }) => {
    share({ state: "Live", alerts: JSON.parse(data), position: lastEventId });
  });
  stream.onerror = () => {
    share({ state: "Reconnecting", alerts: [] });
    if (stream.readyState === EventSource.CLOSED) retry = setTimeout(connect, RETRY_MS);
  };
}

function disconnect() {
  clearTimeout(retry);
  stream?.close();
  stream = null;
}

function share(update) {
  otherTabs.postMessage(update);
  hear(update, true);
}

function hear(update, isFirstHand) {
  if (update.position) sessionStorage.setItem("position", update.position);
  listener(update, isFirstHand);
}
