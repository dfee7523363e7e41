// The Ask page. Its thread lives in the tab alone; the server keeps only what a follow-up needs.

const form = document.querySelector("#ask");
const thread = document.querySelector("#thread");
const REMARKS = { remembered: "remembered", not_known: "not known" };
let conversation;

function element(name, className, ...children) {
  const node = Object.assign(document.createElement(name), { className });
  node.append(...children);
  return node;
}

function citation({ title, url, signal_id }) {
  const href = signal_id ? `/signals/${encodeURIComponent(signal_id)}` : /^https?:\/\//i.test(url ?? "") && url;
  const link = href && Object.assign(element("a", "", title), { href, target: "_blank", rel: "noopener noreferrer" });
  return element("li", "", link || title);
}

async function answerTo(question) {
  const response = await fetch(form.getAttribute("action"), {
    method: "POST",
    body: JSON.stringify({ question, conversation }),
    headers: { "Content-Type": "application/json" },
  });
  const said = await response.json();
  conversation = said.conversation;
  if (!response.ok) return [element("p", "bad-text", said.error)];
  const remarks = [REMARKS[said.kind], said.tokens ? `${said.tokens} tokens` : "no model"].filter(Boolean);
  return [
    element("p", "answer", said.answer),
    ...(said.citations.length ? [element("ol", "steps", ...said.citations.map(citation))] : []),
    element("small", "", remarks.join(" · ")),
  ];
}

async function ask(question) {
  if (form.ariaBusy || !question.trim()) return;
  const turn = element("section", "panel", element("h2", "", question));
  thread.append(turn);
  form.ariaBusy = "true";
  try {
    turn.append(...(await answerTo(question)));
    form.reset();
  } catch {
    turn.append(element("p", "bad-text", "newsd did not answer. Check that it is running, then try again."));
  }
  form.ariaBusy = null;
  form.scrollIntoView({ block: "nearest" });
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  ask(form.elements.question.value);
});

for (const example of document.querySelectorAll("[data-example]")) {
  example.addEventListener("click", () => {
    form.elements.question.value = example.textContent;
    form.elements.question.focus();
  });
}
