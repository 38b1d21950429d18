// What has been ticked or typed and not sent yet. It outlives its row and its form, and returns when they do.

const FIELDS = "main :is(input:not([type=hidden], [type=password], [role=switch]), textarea, select)";
// The edited fields themselves: one that has left the page still holds its value.
const drafts = new Map();

const isBox = (field) => field.type === "checkbox" || field.type === "radio";
const rowKey = (element) => element.closest("[data-key]")?.dataset.key;
const formKey = (form) => JSON.stringify([form.getAttribute("action"), rowKey(form), form.closest("section")?.id]);
const fieldKey = (field) => formKey(field.form) + JSON.stringify([field.name, isBox(field) ? field.value : rowKey(field)]);

// A form that sends itself as it is changed has no draft.
const isDrafted = ({ form }) => form?.matches("[method=post]:not([data-auto])");
const fields = () => [...document.querySelectorAll(FIELDS)].filter(isDrafted);
const draftsOf = (form) => [...drafts].filter(([key]) => key.startsWith(formKey(form)));

function isEdited(field) {
  if (isBox(field)) return field.checked !== field.defaultChecked;
  if (!field.options) return field.value !== field.defaultValue;
  const initial = [...field.options].find((option) => option.defaultSelected) ?? field.options[0];
  return initial !== field.selectedOptions[0];
}

export const editedFields = () => [...fields(), ...document.querySelectorAll("main [type=password]")].filter(isEdited);

export function rememberDrafts() {
  for (const field of fields().filter(({ form }) => !form.hasAttribute("aria-busy"))) {
    if (isEdited(field)) drafts.set(fieldKey(field), field);
    else drafts.delete(fieldKey(field));
  }
}

export function restoreDrafts() {
  for (const field of drafts.size ? fields() : []) {
    const draft = drafts.get(fieldKey(field));
    if (!draft || draft.isConnected) continue;
    if (isBox(field)) field.checked = draft.checked;
    else field.value = draft.value;
    drafts.set(fieldKey(field), field);
  }
  countTicks();
}

export function forgetDrafts(form, isMeant = () => true) {
  for (const [key, field] of draftsOf(form)) if (isMeant(field)) drafts.delete(key);
}

// A box outside the rows is an option of the form, and is not counted.
const isRowsBox = (field) => field.type === "checkbox" && field.closest("li, tr");
const isTick = (field) => isRowsBox(field) && field.checked;
const ticksOf = (form) => draftsOf(form).map(([, field]) => field).filter(isTick);

// Those on other pages and tabs. Only a form that shows their number sends them.
export function unlistedTicks(form) {
  return form.querySelector("[data-ticked]") ? ticksOf(form).filter((box) => !box.isConnected) : [];
}

// `data-carries` names the fields of its row that a form or a dialog takes along, so that their text is not left behind.
export function carriedBy(element) {
  const { carries } = element.dataset;
  return carries ? [...element.closest("li").querySelectorAll(`[name="${carries}"]`)] : [];
}

export function clearTicks(button) {
  for (const box of ticksOf(button.form)) box.checked = false;
  forgetDrafts(button.form, isRowsBox);
  countTicks();
}

export function countTicks() {
  rememberDrafts();
  for (const counter of document.querySelectorAll("[data-ticked]")) {
    const form = counter.closest("form");
    const [all, unlisted] = [ticksOf(form).length, unlistedTicks(form).length];
    counter.classList.toggle("none", !all);
    counter.firstElementChild.textContent = `${all} ticked${unlisted ? `, ${unlisted} not listed here` : ""}`;
  }
}

document.addEventListener("change", countTicks);
