// The Ask page. Its thread is kept with the tab; the server keeps only what a follow-up needs.

import { call } from "./api.js";
import { $, element } from "./dom.js";
import { load, save } from "./storage.js";

const REMARKS = { remembered: "remembered", not_known: "not known" };
const MOST_TURNS = 50;

const form = $("#ask");
const thread = $("#thread");
const restart = $("#new-conversation");
const field = form.elements.question;
let turns = load(sessionStorage, "thread"); // each is a question, with its answer or its error

function addressOf({ url, signal_id, ticker, filed, section, quote, concept, period_end, value }) {
  if (signal_id) return `/signals/${encodeURIComponent(signal_id)}`;
  if (/^https?:\/\//i.test(url ?? "")) return url;
  const cited = new URLSearchParams(section ? { section, quote } : { concept, period_end, value });
  return filed && `/tickers/${encodeURIComponent(ticker)}/filings/${filed}?${cited}#cited`;
}

function citation(cited) {
  const [href, title] = [addressOf(cited), cited.title];
  const link = href && Object.assign(element("a", "", title), { href, target: "_blank", rel: "noopener noreferrer" });
  return element("li", "", link || title);
}

function reply({ error, answer, citations, kind, tokens, at }) {
  if (error) return [element("p", "bad-text", error)];
  const when = new Date(at).toLocaleString([], { weekday: "short", hour: "numeric", minute: "2-digit" });
  const remarks = [when, REMARKS[kind], tokens ? `${tokens} tokens` : "no model"].filter(Boolean);
  return [
    element("p", "answer", answer),
    ...(citations.length ? [element("ol", "steps", ...citations.map(citation))] : []),
    element("small", "", remarks.join(" · ")),
  ];
}

const panel = (question, ...rest) => element("section", "panel", element("h2", "", question), ...rest);

function keep(kept) {
  turns = kept.slice(-MOST_TURNS);
  save(sessionStorage, "thread", turns);
  restart.hidden = !turns.length;
}

async function ask(question) {
  if (form.ariaBusy || !question.trim()) return;
  const shown = thread.appendChild(panel(question));
  const conversation = turns.at(-1)?.conversation;
  [form.ariaBusy, restart.disabled] = ["true", true];
  // A refusal ends the conversation, as it may be the cause. A lost connection does not.
  const said = await call("POST", form.getAttribute("action"), { question, conversation }).catch((error) => ({
    error: error.message,
    conversation: error.cause ? undefined : conversation,
  }));
  const turn = { ...said, question, at: Date.now() };
  shown.append(...reply(turn));
  if (!said.error && field.value === question) form.reset();
  [form.ariaBusy, restart.disabled] = [null, false];
  keep([...turns, turn]);
  form.scrollIntoView({ block: "nearest" });
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  ask(field.value);
});

restart.addEventListener("click", () => {
  keep([]);
  thread.replaceChildren();
  field.focus();
});

addEventListener("click", ({ target }) => {
  if (!target.matches("[data-example]")) return;
  field.value = target.textContent;
  field.focus();
});

thread.append(...turns.map((turn) => panel(turn.question, ...reply(turn))));
keep(turns);
