// Wires up the data-* attributes that templates put on links and buttons.

import { carriedBy, clearTicks } from "./drafts.js";
import { toggleDrawer } from "./drawers.js";
import { dialog, report, showDialog, showingProgress, toast } from "./feedback.js";
import "./folders.js";
import "./forms.js";
import { listShortcuts } from "./keys.js";
import { go, listen, refresh } from "./page.js";
import { ask } from "./server.js";
import { showAges } from "./times.js";

const AGES_EVERY_MS = 30_000;
const YEAR_S = 365 * 24 * 3600;

async function followInPlace(link) {
  const list = link.closest(".foot")?.parentElement;
  await go(link.href, { replace: link.dataset.row === "select" });
  list?.scrollTo(0, 0);
  if (list?.getBoundingClientRect().top < 0) list.scrollIntoView();
}

async function openDialog(button) {
  const carried = carriedBy(button);
  showDialog((await showingProgress(ask(button.dataset.dialog))).html);
  for (const { name, value } of carried) dialog.querySelector(`[name="${name}"]`).value = value.replaceAll("\n", " ");
}

async function copy(button) {
  const source = document.getElementById(button.dataset.copy);
  getSelection().selectAllChildren(source);
  // There is no clipboard over plain HTTP from another machine. The text is selected instead.
  await navigator.clipboard?.writeText(source.textContent).then(() => (button.textContent = "Copied"));
}

// A link to a file or another app could run anything, so the person opens it themselves.
async function copyAddress({ title: address }) {
  const isCopied = await navigator.clipboard?.writeText(address).then(() => true, () => false);
  toast(`Hive Desktop does not open this kind of link. ${isCopied ? "Its address is copied" : "Its address is"}: ${address}`);
}

const CLICKS = {
  "a[data-in-place]": followInPlace,
  "[data-drawer]": toggleDrawer,
  "[data-dialog]": openDialog,
  "[data-lists-shortcuts]": listShortcuts,
  "[data-closes]": (button) => button.closest("dialog").close(),
  "[data-copy]": copy,
  "a.copied": copyAddress,
  "[data-ticked] button": clearTicks,
  "#held button": refresh,
};

// The first click of two can bring another row's button under the pointer.
let clickedRow = null;
document.addEventListener("click", (event) => {
  const row = event.target.closest("main [data-key]");
  if (event.detail < 2) clickedRow = row;
  else if (row !== clickedRow && event.target.closest("main button")) {
    event.preventDefault();
    event.stopPropagation();
  }
}, { capture: true });

// A group of pages that has been unfolded stays so from page to page. The window has cookies, but no local storage.
for (const group of document.querySelectorAll(".sidebar .group")) {
  const cookie = `hive_unfolded_${group.dataset.key}=yes`;
  group.open ||= document.cookie.split("; ").includes(cookie);
  group.firstElementChild.addEventListener("click", () => {
    document.cookie = `${cookie}; path=/; samesite=strict; max-age=${group.open ? 0 : YEAR_S}`;
  });
}

document.addEventListener("click", (event) => {
  const menu = document.querySelector(".switcher[open]");
  if (menu && !menu.contains(event.target)) menu.open = false;
  if (event.ctrlKey || event.metaKey || event.shiftKey) return;
  for (const [selector, handle] of Object.entries(CLICKS)) {
    const element = event.target.closest(selector);
    if (!element) continue;
    event.preventDefault();
    Promise.resolve(handle(element)).catch(report);
  }
});

addEventListener("beforeunload", (event) => {
  const editor = document.querySelector("#editor");
  if (editor && editor.elements.text.value !== editor.elements.text.defaultValue) event.preventDefault();
});
addEventListener("pageshow", listen);
document.addEventListener("visibilitychange", listen);
showAges(document);
setInterval(() => document.hidden || showAges(document), AGES_EVERY_MS);
