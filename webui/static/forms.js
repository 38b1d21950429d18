// Forms. A GET form filters the page in place; a POST form runs an action and reports what became of it.

import { carriedBy, countTicks, forgetDrafts, rememberDrafts, unlistedTicks } from "./drafts.js";
import { confirmed, dialog, report, showDialog, showingProgress, toast } from "./feedback.js";
import { go, refresh } from "./page.js";
import { post } from "./server.js";

const TYPING_PAUSE_MS = 120;
let typingTimer = 0;
let trials = 0;
// The form whose action answered with a question. It keeps what was entered until the dialog's action succeeds.
let questioned = null;
// For each form: how many edits it has had, and at which of them it last asked to be sent.
const edits = new WeakMap();
const askedAt = new WeakMap();
const editsOf = (form) => edits.get(form) ?? 0;

function fieldsOf(form, submitter) {
  const fields = new URLSearchParams(new FormData(form));
  for (const { name, value } of [...unlistedTicks(form), ...carriedBy(form)]) fields.append(name, value);
  if (submitter?.name) fields.append(submitter.name, submitter.value);
  return fields;
}

function filter(form) {
  const given = [...fieldsOf(form)].filter(([, value]) => value);
  return go(`${form.getAttribute("action")}?${new URLSearchParams(given)}`, { replace: true });
}

async function act(address, fields) {
  const { html, json } = await showingProgress(post(address, fields));
  if (html !== null) {
    showDialog(html);
    return null;
  }
  dialog.close();
  const undo = json.undo ? () => act(json.undo).then(refresh, report) : null;
  if (json.go) location.assign(json.go);
  else if (json.message) toast(json.message, { undo, isError: json.is_partial });
  return json;
}

// An editor keeps its text, and takes what was sent as the new unedited state.
function markSaved(form, sent, fields) {
  for (const [name, value] of Object.entries(fields)) form.elements[name].value = value;
  for (const area of form.querySelectorAll("textarea")) {
    const { value, selectionStart, selectionEnd } = area;
    area.defaultValue = sent.get(area.name).replaceAll("\r\n", "\n");
    if (area.value !== value) area.value = value;
    area.setSelectionRange(selectionStart, selectionEnd);
  }
}

function clear(form) {
  forgetDrafts(form);
  form.reset();
}

function resetSwitches(form) {
  for (const box of form.querySelectorAll("[role=switch]")) box.checked = box.defaultChecked;
  if (form.hasAttribute("data-auto")) form.reset();
}

async function send(form, submitter) {
  const question = submitter?.dataset.confirm;
  const isEditor = form.hasAttribute("data-keep");
  if (isEditor) askedAt.set(form, editsOf(form));
  if (form.hasAttribute("aria-busy")) return;
  rememberDrafts();
  // Read before the question is asked, since the page behind it goes on updating.
  const [sent, editsSoFar] = [fieldsOf(form, submitter), editsOf(form)];
  const address = submitter?.getAttribute("formaction") ?? form.getAttribute("action");
  if (question && !(await confirmed(question, submitter.dataset.verb ?? submitter.textContent))) return;
  const origin = dialog.contains(form) ? questioned : null;
  form.setAttribute("aria-busy", "true");
  try {
    const done = await act(address, sent);
    if (done?.go) return;
    const isAsking = !done && dialog.querySelector("form[method=post], [form]");
    questioned = isAsking && !isEditor ? (origin ?? form) : null;
    if (!isAsking && origin) clear(origin);
    if (!isAsking) forgetDrafts(form);
    const refreshed = refresh();
    // A refresh leaves an editor alone, so its next save need not wait for one.
    if (isEditor) done && markSaved(form, sent, done.fields);
    else await refreshed.then(() => (isAsking ? resetSwitches(form) : editsOf(form) === editsSoFar && form.reset()));
  } catch (error) {
    report(error);
    // Where the page records a failure, that is the result of the action, and must not wait for the pointer to leave.
    if (form.closest("[data-shows-failure]")) refresh();
    return resetSwitches(form);
  } finally {
    form.removeAttribute("aria-busy");
    countTicks();
  }
  // A switch that was flipped again meanwhile, or text saved again, would otherwise never be sent.
  if (askedAt.get(form) > editsSoFar) send(form);
}

dialog.addEventListener("close", () => dialog.open || (questioned = null));

async function tryOut(form) {
  const trial = ++trials;
  const { html } = await post(form.dataset.trial, fieldsOf(form));
  if (trial === trials) form.querySelector("output").innerHTML = html;
}

document.addEventListener("submit", (event) => {
  const method = event.target.getAttribute("method");
  if (method === "dialog") return;
  event.preventDefault();
  clearTimeout(typingTimer);
  if (method === "post") send(event.target, event.submitter);
  else filter(event.target);
});

document.addEventListener("input", ({ target }) => {
  const { form } = target;
  if (!form) return;
  edits.set(form, editsOf(form) + 1);
  // A switch looks as if it acts at once, so it does.
  if (!form.matches("[data-auto], [data-trial]") && target.getAttribute("role") !== "switch") return;
  clearTimeout(typingTimer);
  if (form.dataset.trial) typingTimer = setTimeout(() => tryOut(form).catch(report), TYPING_PAUSE_MS);
  else if (form.getAttribute("method") !== "post") typingTimer = setTimeout(() => filter(form), TYPING_PAUSE_MS);
  else {
    askedAt.set(form, editsOf(form));
    form.requestSubmit();
  }
});

// Typing can begin before this script has loaded.
for (const box of document.querySelectorAll("input[type=search]")) {
  if (box.value !== box.defaultValue) filter(box.form);
}
