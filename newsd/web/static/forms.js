// Sends `data-api` forms to the API, then redraws.

import { call } from "./api.js";
import { $, $$ } from "./dom.js";
import { toast } from "./messages.js";
import { markSaved } from "./morph.js";
import { refresh } from "./refresh.js";

const sending = new WeakMap(); // each form's latest request, until it is done

// Splits at commas, but keeps a part in quotes whole, as in CSV.
function splitList(text) {
  const parts = [...text.matchAll(/\s*"((?:[^"]|"")*)"\s*(?=,|$)|[^,]+/g)];
  return parts.map(([part, quoted]) => quoted?.replaceAll('""', '"') ?? part).filter((part) => part.trim());
}

function fieldsOf(form, submitter) {
  const fields = {};
  for (const [name, value] of new FormData(form, submitter)) {
    if ($(`[name="${name}"][data-list]`, form)) (fields[name] ??= []).push(...splitList(value));
    else if (value.trim()) fields[name] = value;
    // To PATCH, a field that is left out means "keep it".
    else if (form.dataset.api.startsWith("PATCH")) fields[name] = null;
  }
  for (const box of $$("[type=checkbox][name]", form)) fields[box.name] ??= box.matches("[data-list]") ? [] : false;
  for (const box of $$("[type=checkbox][name]:checked:not([value])", form)) fields[box.name] = true;
  return fields;
}

// The same request is not sent twice at once, and a different one waits its turn.
async function submit(form, submitter) {
  const fields = fieldsOf(form, submitter);
  const [earlier, key] = [sending.get(form), JSON.stringify(fields)];
  if (earlier?.key === key || (form.dataset.confirm && !confirm(form.dataset.confirm))) return;
  const request = { key, done: send(form, fields, earlier?.done) };
  sending.set(form, request);
  form.ariaBusy = "true";
  await request.done;
  if (sending.get(form) !== request) return;
  sending.delete(form);
  form.ariaBusy = null;
}

async function send(form, fields, earlier) {
  // Read before any wait, as a redraw may change them.
  const { api, then, done = "Done" } = form.dataset;
  const [method, path] = api.split(" ");
  const file = $("[type=file]", form)?.files[0];
  const typed = JSON.stringify(fieldsOf(form));
  await earlier;
  try {
    const answer = await (file ? call(method, `${path}?${new URLSearchParams(fields)}`, file) : call(method, path, fields));
    if (then) return location.assign(then);
    if (typed === JSON.stringify(fieldsOf(form))) markSaved(form);
    if (file) (form.reset(), $("output", form).replaceChildren());
    toast(answer?.message ?? done); // only the server knows what some requests led to
  } catch (error) {
    toast(error.message, true);
  }
  // After a refusal too: the usual cause is a page that was out of date.
  await refresh();
}

addEventListener("submit", (event) => {
  if (!event.target.matches("[data-api]")) return;
  event.preventDefault();
  submit(event.target, event.submitter);
});

addEventListener("change", ({ target }) => {
  if (target.form?.matches("[data-api][data-on-change]")) submit(target.form);
});
