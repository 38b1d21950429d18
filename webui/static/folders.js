// The tree that folders are picked from. Branches are fetched as they are unfolded, so a large vault costs no more.
// What is ticked is kept in hidden fields, which outlast a branch that a search has replaced.

import { report, showingProgress } from "./feedback.js";
import { ask } from "./server.js";

const TYPING_PAUSE_MS = 150;
const ITEM = "[data-picker] [role=treeitem]";
let typingTimer = 0;
let searches = 0;

const pickerOf = (element) => element.closest("[data-picker]");
const treeOf = (picker) => picker.querySelector("[role=tree]");
const ticksOf = (picker) => [...picker.querySelectorAll("input[name=folder]")];
const shownItems = (picker) => [...picker.querySelectorAll("[role=treeitem]")].filter((item) => item.offsetParent);
const isUnfolded = (item) => item.getAttribute("aria-expanded") === "true";

async function fetchItems(picker, query, address = picker.dataset.picker) {
  const { html } = await showingProgress(ask(`${address}&${new URLSearchParams(query)}`));
  const list = document.createElement("ul");
  list.setAttribute("role", "group");
  list.innerHTML = html;
  return list;
}

function showTicks(picker) {
  const ticked = ticksOf(picker).map((field) => field.value);
  for (const item of picker.querySelectorAll("[data-folder]")) {
    item.setAttribute("aria-checked", ticked.includes(item.dataset.folder));
  }
  picker.querySelector("output").textContent = ticked.length ? `${ticked.length} ticked: ${ticked.join(", ")}` : "";
}

function tick(item) {
  const [picker, value] = [pickerOf(item), item.dataset.folder];
  const field = ticksOf(picker).find((each) => each.value === value);
  if (field) field.remove();
  else picker.append(Object.assign(document.createElement("input"), { type: "hidden", name: "folder", value }));
  showTicks(picker);
}

// The tree is one stop for Tab: the item that last had the focus.
function makeTabStop(item) {
  for (const other of pickerOf(item).querySelectorAll("[tabindex='0']")) other.tabIndex = -1;
  item.tabIndex = 0;
}

function focus(item) {
  item?.focus({ preventScroll: true });
  item?.firstElementChild.scrollIntoView({ block: "nearest" });
}

async function setUnfolded(item, unfolded) {
  if (!item.hasAttribute("aria-expanded")) return;
  item.setAttribute("aria-expanded", unfolded);
  if (!unfolded || item.querySelector("ul")) return;
  const picker = pickerOf(item);
  const list = await fetchItems(picker, { in: item.dataset.folder });
  if (!item.querySelector("ul")) item.append(list);
  showTicks(picker);
}

async function showMore(item) {
  const picker = pickerOf(item);
  const items = [...(await fetchItems(picker, {}, item.dataset.more)).children];
  if (!item.isConnected) return;
  item.replaceWith(...items);
  showTicks(picker);
  focus(items[0]);
}

async function search(box) {
  const [picker, number] = [pickerOf(box), ++searches];
  const list = await fetchItems(picker, { find: box.value });
  if (number !== searches) return;
  treeOf(picker).replaceChildren(...list.children);
  treeOf(picker).scrollTo(0, 0);
  makeTabStop(treeOf(picker).firstElementChild);
  showTicks(picker);
}

function choose(item) {
  if (item.dataset.more) return showMore(item);
  if (item.dataset.folder) tick(item);
}

function save(item) {
  if (!item.dataset.folder) return choose(item);
  if (!ticksOf(pickerOf(item)).length) tick(item);
  pickerOf(item).requestSubmit();
}

function step(item, by) {
  const items = shownItems(pickerOf(item));
  const next = items.indexOf(item) + by;
  if (next < 0) pickerOf(item).querySelector("[type=search]").focus();
  else focus(items[next]);
}

function jumpToLetter(item, letter) {
  const items = shownItems(pickerOf(item));
  const after = items.indexOf(item) + 1;
  const startsWithIt = (each) => each.getAttribute("aria-label")?.toLowerCase().startsWith(letter.toLowerCase());
  focus([...items.slice(after), ...items.slice(0, after)].find(startsWithIt));
}

const KEYS = {
  ArrowDown: (item) => step(item, 1),
  ArrowUp: (item) => step(item, -1),
  ArrowRight: (item) => (isUnfolded(item) ? focus(item.querySelector(ITEM)) : setUnfolded(item, true)),
  ArrowLeft: (item) => (isUnfolded(item) ? setUnfolded(item, false) : focus(item.parentElement.closest(ITEM))),
  Home: (item) => focus(shownItems(pickerOf(item))[0]),
  End: (item) => focus(shownItems(pickerOf(item)).at(-1)),
  " ": choose,
  Enter: save,
};

// Typing may be ahead of the list, and the keys that follow are meant for what it finds.
async function leaveSearchBox(box) {
  if (typingTimer) {
    clearTimeout(typingTimer);
    typingTimer = 0;
    await search(box);
  }
  focus(treeOf(pickerOf(box)).firstElementChild);
}

document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (event.isComposing || event.ctrlKey || event.metaKey || event.altKey) return;
  let handle = null;
  if (target.matches(ITEM)) handle = KEYS[key] ?? (key.length === 1 && ((item) => jumpToLetter(item, key)));
  else if (target.matches("[data-picker] [type=search]") && ["ArrowDown", "Enter"].includes(key)) handle = leaveSearchBox;
  if (!handle) return;
  event.preventDefault();
  Promise.resolve(handle(target)).catch(report);
});

document.addEventListener("click", ({ target }) => {
  const item = target.closest(".node")?.closest(ITEM);
  if (!item) return;
  const isTwisty = target.closest(".twisty") && item.hasAttribute("aria-expanded");
  Promise.resolve(isTwisty ? setUnfolded(item, !isUnfolded(item)) : choose(item)).catch(report);
});

document.addEventListener("focusin", ({ target }) => {
  const picker = pickerOf(target);
  if (target.matches(ITEM)) makeTabStop(target);
  else if (picker && !picker.querySelector("[tabindex='0']")) makeTabStop(treeOf(picker).firstElementChild);
});

document.addEventListener("input", ({ target }) => {
  if (!target.matches("[data-picker] [type=search]")) return;
  clearTimeout(typingTimer);
  const timer = (typingTimer = setTimeout(async () => {
    await search(target).catch(report);
    if (typingTimer === timer) typingTimer = 0;
  }, TYPING_PAUSE_MS));
});
