// Keyboard shortcuts. The "?" dialog in base.html lists them.

const CHORD_MS = 1500;
const STEPS = { ArrowDown: 1, ArrowUp: -1, j: 1, k: -1 };
let chordStartedAt = -CHORD_MS;

function step(event, by) {
  const rows = [...document.querySelectorAll("main [data-row]")];
  const focused = document.activeElement;
  let at = rows.findLastIndex((row) => (row.closest("li") ?? row).contains(focused));
  const isSearching = focused.id === "query";
  if (isSearching) at = rows.findIndex((row) => row.hasAttribute("aria-current"));
  // Outside a list, the arrows scroll.
  else if (event.key.startsWith("Arrow") && !focused.hasAttribute("data-row")) return;
  const row = rows[at < 0 ? 0 : at + by];
  if (!row) return;
  event.preventDefault();
  if (isSearching) row.scrollIntoView({ block: "nearest" });
  else row.focus();
  if (row.dataset.row === "select") row.click();
}

function search() {
  const box = document.querySelector("#query");
  if (!box) return document.querySelector("[data-chord=s]")?.click();
  box.focus();
  box.select();
}

function closeMenu() {
  const menu = document.querySelector(".switcher[open]");
  if (menu) menu.open = false;
  (menu?.querySelector("summary") ?? document.querySelector("main")).focus({ preventScroll: true });
}

const controlsWithKeys = () => [...document.querySelectorAll("[aria-keyshortcuts]")].filter((each) => each.offsetParent);
const keyOf = (control) => control.getAttribute("aria-keyshortcuts");

// A control in a row answers only while the focus is in that row. The innermost row goes first.
function press(event) {
  const controls = controlsWithKeys().filter((control) => keyOf(control) === event.key);
  for (let row = document.activeElement.closest("li"); ; row = row.parentElement.closest("li")) {
    const control = controls.find((each) => each.closest("li") === row);
    if (control) event.preventDefault();
    if (control || !row) return control?.click();
  }
}

export function listShortcuts() {
  const labels = new Map(controlsWithKeys().map((control) => [keyOf(control), control.title || control.textContent]));
  labels.delete(".");
  const made = (tag, ...content) => {
    const element = document.createElement(tag);
    element.append(...content);
    return element;
  };
  const entries = [...labels].flatMap(([key, label]) => [made("dt", made("kbd", key)), made("dd", label)]);
  document.querySelector("#page-shortcuts").replaceChildren(...entries);
  document.querySelector("#shortcuts").showModal();
}

document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (event.isComposing || event.defaultPrevented || document.querySelector("dialog[open]")) return;
  const editor = document.querySelector("#editor");
  if ((event.ctrlKey || event.metaKey) && key === "s" && editor) {
    event.preventDefault();
    editor.requestSubmit();
  }
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const isTyping = target.matches("input:not([type=checkbox], [type=radio]), textarea, select");
  if (key === "Escape") return closeMenu();
  if (isTyping) {
    if (target.id === "query" && key.startsWith("Arrow") && key in STEPS) step(event, STEPS[key]);
    return;
  }
  const isChord = event.timeStamp - chordStartedAt < CHORD_MS;
  chordStartedAt = key === "g" ? event.timeStamp : -CHORD_MS;
  if (isChord) document.querySelector(`[data-chord="${CSS.escape(key)}"]`)?.click();
  else if (key in STEPS) step(event, STEPS[key]);
  else if (key === "?") listShortcuts();
  else if (key === "/") {
    event.preventDefault();
    search();
  } else if (!event.repeat) press(event); // A key that is held down would act on row after row.
});
