// What a person is busy with: all that they have ticked, typed, opened or selected, or are pointing at.

import { editedFields } from "./drafts.js";

const CONTROLS = "a[href], button, input, label, select, summary, textarea";
const ROWS = ".rows > *, tbody > tr";
const openedByHand = new WeakSet();
let pointer = null;

// A pointer that was last used in a dialog or on a toast is not aimed at what lies under them.
function notePointer({ target, clientX, clientY }) {
  pointer = target.closest?.("main") ? [clientX, clientY] : null;
}

document.addEventListener("pointermove", notePointer);
document.addEventListener("pointerdown", notePointer);
document.documentElement.addEventListener("pointerleave", () => (pointer = null));
document.addEventListener("click", ({ target }) => {
  const summary = target.closest("summary");
  if (summary) openedByHand.add(summary.parentElement);
});

export function isOnScreen(element) {
  const { top, bottom, height } = element.getBoundingClientRect();
  return height > 0 && bottom > 0 && top < innerHeight;
}

// A hand that is on its way down a list aims at the rows around the pointer too.
function pointedAt() {
  const target = pointer && document.elementFromPoint(...pointer);
  const row = target?.closest(ROWS);
  const neighbours = row ? [...row.parentElement.children].filter(isOnScreen) : [];
  return [target?.closest(CONTROLS), row, ...(row?.querySelectorAll("button") ?? []), ...neighbours];
}

function selected() {
  const { isCollapsed, anchorNode, focusNode } = getSelection();
  return isCollapsed ? [] : [anchorNode, focusNode].map((node) => (node.matches ? node : node.parentElement));
}

// `data-hold` marks what is being read, which must not vanish.
export function attended() {
  const main = document.querySelector("main");
  const elements = [
    ...pointedAt(),
    ...selected(),
    // A key that is about to be pressed is aimed at these.
    ...(main.querySelector(":focus-visible")?.closest("li")?.querySelectorAll("[aria-keyshortcuts]") ?? []),
    ...editedFields(),
    ...main.querySelectorAll(":focus-visible, [aria-expanded=true], [data-hold]"),
    ...[...main.querySelectorAll("details[open]")].filter((details) => openedByHand.has(details)),
  ];
  return [...new Set(elements)].filter((element) => element !== main && main.contains(element ?? null));
}
