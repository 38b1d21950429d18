// Pages hold still. A live update is tried, and taken back before it is painted if it disturbs anything that the
// person is busy with. It then waits, with a notice, until they let go or ask for it.

import { attended, isOnScreen } from "./attention.js";
import { rememberDrafts, restoreDrafts } from "./drafts.js";
import { Displaced, morphChildren } from "./morph.js";

const RETRY_MS = 250;
const EVERY_CHANGE = { subtree: true, childList: true, attributeOldValue: true, characterDataOldValue: true };
const notice = document.querySelector("#held");
// For each element that is behind, an element that holds what it should.
const waiting = new Map();
let retryTimer = 0;

// The result of the person's own action, which never waits.
export function show(live, wanted) {
  const focused = document.querySelector("main :focus-visible");
  const rowsBefore = [...document.querySelectorAll("main [data-row]")];
  const place = rowsBefore.findLastIndex((row) => (row.closest("li") ?? row).contains(focused));
  rememberDrafts();
  morphChildren(live, wanted);
  settle(live);
  if (place < 0 || focused.isConnected) return;
  const rows = document.querySelectorAll("main [data-row]");
  rows[Math.min(place, rows.length - 1)]?.focus();
}

// A live update. Answers whether it is shown.
export function offer(live, wanted) {
  rememberDrafts();
  // The notice must not vanish from under the pointer either.
  const isShown = !notice.matches(":hover") && attempt(live, wanted.cloneNode(true));
  if (isShown) settle(live);
  else {
    waiting.set(live, wanted);
    notice.hidden = false;
  }
  return isShown;
}

function settle(live) {
  restoreDrafts();
  for (const behind of waiting.keys()) if (behind === live || !behind.isConnected) waiting.delete(behind);
  notice.hidden = !waiting.size;
}

function attempt(live, wanted) {
  const staying = attended();
  const visible = staying.filter((element) => isOnScreen(element) && !element.hasAttribute("data-hold"));
  const state = () => JSON.stringify([visible.map(place), staying.map(purpose), String(getSelection())]);
  const [before, takeBack] = [state(), recordChanges(live)];
  let isStill = false;
  try {
    morphChildren(live, wanted, staying);
    isStill = state() === before;
  } catch (error) {
    if (!(error instanceof Displaced)) throw error;
  } finally {
    takeBack(!isStill);
  }
  return isStill;
}

// A row may grow, as an open diff does, but a button must stay just where it is.
function place(element) {
  const { top, left, right } = element.getBoundingClientRect();
  return [top, left, element.matches(".button") && right].map(Math.round);
}

// What a press would do. A control that stays in place and comes to mean something else has as good as moved.
function purpose(element) {
  if (element.matches("a")) return element.getAttribute("href");
  if (!element.matches("button")) return null;
  const fields = element.type === "submit" ? (element.form?.querySelectorAll("[type=hidden]") ?? []) : [];
  const { dialog, drawer } = element.dataset;
  return [dialog, drawer, element.getAttribute("formaction"), element.value, ...[...fields].map(({ value }) => value)];
}

// Returns the function that ends the recording, and can undo all that happened meanwhile.
function recordChanges(root) {
  const observer = new MutationObserver(() => {});
  observer.observe(root, EVERY_CHANGE);
  const scrolled = [...document.querySelectorAll("html, main *")].filter((element) => element.scrollTop);
  const positions = scrolled.map((element) => element.scrollTop);
  const { isCollapsed, anchorNode, anchorOffset, focusNode, focusOffset } = getSelection();
  return (isUndone) => {
    const records = observer.takeRecords();
    observer.disconnect();
    if (!isUndone) return;
    records.reverse().forEach(undo);
    scrolled.forEach((element, index) => element.scrollTop === positions[index] || (element.scrollTop = positions[index]));
    if (!isCollapsed) getSelection().setBaseAndExtent(anchorNode, anchorOffset, focusNode, focusOffset);
  };
}

function undo({ type, target, attributeName, oldValue, addedNodes, removedNodes, nextSibling }) {
  if (type === "characterData") target.nodeValue = oldValue;
  else if (type === "attributes" && oldValue === null) target.removeAttribute(attributeName);
  else if (type === "attributes") target.setAttribute(attributeName, oldValue);
  for (const node of addedNodes) node.remove();
  for (const node of removedNodes) target.insertBefore(node, nextSibling);
}

// Pressing Update leaves the focus and the selection where they are.
notice.addEventListener("mousedown", (event) => event.preventDefault());

function retrySoon() {
  clearTimeout(retryTimer);
  if (waiting.size) retryTimer = setTimeout(() => [...waiting].forEach((update) => offer(...update)), RETRY_MS);
}

for (const name of ["pointermove", "pointerleave", "click", "input", "focusout", "selectionchange", "scroll"]) {
  document.addEventListener(name, retrySoon, { capture: true, passive: true });
}
