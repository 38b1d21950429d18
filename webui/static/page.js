// Keeping the page current: going to another address in place, and refreshing on the server's events.

import { editedFields } from "./drafts.js";
import { refreshDrawers } from "./drawers.js";
import { report, showingProgress } from "./feedback.js";
import { morphChildren } from "./morph.js";
import { showHit } from "./search.js";
import { refusal, request } from "./server.js";
import { offer, show } from "./still.js";
import { showAges } from "./times.js";

// A page that is slow to make waits this many times as long before it asks again.
const REST_FACTOR = 3;
const RECONNECT_MS = 5000;
const app = document.querySelector("#app");
const banner = document.querySelector("#banner");
const withoutFragment = () => location.pathname + location.search;
let shownAddress = withoutFragment();
let loading = { controller: new AbortController(), settled: Promise.resolve() };
let stream = null;
let streamTopic = "";
let isSignedOut = false;
let isStale = false;
let isCatchingUp = false;

// The stream's address, less the stamp that changes with every refresh.
const topic = () => app.dataset.events.replace(/stamp=\d+/, "");

function isInUse() {
  return editedFields().length > 0 || document.activeElement.matches("input, textarea, select");
}

// The server corrects an address, as for a page past the last or a renamed note.
function amendAddress(amended) {
  const address = new URL(location.href);
  for (const [name, value] of new URLSearchParams(amended)) address.searchParams.set(name, value);
  if (amended) history.replaceState(null, "", address);
  shownAddress = withoutFragment();
}

async function fetchAndShow(address, signal, isAskedFor) {
  const answer = await request(address, { signal });
  isSignedOut = answer.response.status === 401;
  if (answer.html === null) throw refusal(answer);
  const fetched = new DOMParser().parseFromString(answer.html, "text/html");
  if (answer.response.redirected) return location.assign(answer.response.url);
  // A passing state, such as indexing or an unplugged drive, must not replace what is being typed.
  const isHeldBack = answer.response.status !== 200 && isInUse();
  setBanner(isHeldBack ? fetched.querySelector(".empty h2").textContent : "");
  if (isHeldBack) return;
  showAges(fetched);
  document.title = fetched.title;
  document.querySelector("#dark").media = fetched.querySelector("#dark").media;
  const wanted = fetched.querySelector("#app");
  Object.assign(app.dataset, wanted.dataset);
  amendAddress(app.dataset.amended);
  if (topic() !== streamTopic) listen();
  followRename(wanted);
  if (isAskedFor) show(app, wanted);
  else if (!offer(app, wanted)) return showSidebar(wanted);
  refreshDrawers(isAskedFor);
}

// What is being read stays the same element under its new key, and so keeps its scroll position.
function followRename(wanted) {
  const [shown, fetched] = [app, wanted].map((root) => root.querySelector("[data-was]"));
  if (shown && shown.dataset.key === fetched?.dataset.was) shown.dataset.key = fetched.dataset.key;
}

// Its tallies stay true while the rest of the page waits.
function showSidebar(wanted) {
  const [shown, fetched] = [app, wanted].map((root) => root.querySelector(".sidebar"));
  if (shown && fetched) morphChildren(shown, fetched.cloneNode(true));
}

// The latest request wins.
function load(address, isAskedFor) {
  loading.controller.abort();
  const controller = new AbortController();
  const done = fetchAndShow(address, controller.signal, isAskedFor);
  loading = { controller, settled: done.catch(() => {}) };
  return done;
}

async function showAddress() {
  shownAddress = withoutFragment();
  const focused = document.activeElement;
  await showingProgress(load(location.href, true)).catch(report);
  showHit();
  if (!focused.isConnected) document.querySelector("main [data-row]")?.focus({ preventScroll: true });
}

export function go(address, { replace = false } = {}) {
  history[replace ? "replaceState" : "pushState"](null, "", address);
  return showAddress();
}

// A filter's boxes would keep what was typed for the other address, so its page is loaded afresh.
addEventListener("popstate", () => {
  if (withoutFragment() === shownAddress) return;
  if (app.querySelector("form:not([method=post])[data-auto]")) location.reload();
  else showAddress();
});

async function reload(isAskedFor) {
  for (let awaited; awaited !== loading; await awaited.settled) awaited = loading;
  await load(location.href, isAskedFor).catch((error) => error.name === "AbortError" || setBanner(error.message));
}

// Shows what the person has just done, whatever it moves.
export const refresh = () => reload(true);

async function catchUp() {
  isStale = true;
  if (isCatchingUp) return;
  isCatchingUp = true;
  while (isStale) {
    isStale = false;
    const started = performance.now();
    await reload(false);
    await new Promise((resolve) => setTimeout(resolve, REST_FACTOR * (performance.now() - started)));
  }
  isCatchingUp = false;
}

function setBanner(message) {
  banner.hidden = !message;
  banner.querySelector("p").textContent = message;
  banner.querySelector("a").hidden = !isSignedOut;
}

// A browser allows six connections to one server, so a hidden tab gives its stream up.
export function listen() {
  stream?.close();
  if (document.hidden) return;
  streamTopic = topic();
  const source = (stream = new EventSource(app.dataset.events));
  source.addEventListener("message", catchUp);
  source.addEventListener("error", async () => {
    source.close();
    // Leaving the page breaks the stream too, which is no cause for a warning.
    await new Promise((resolve) => setTimeout(resolve, RECONNECT_MS / 10));
    await reload(false);
    // Asking again cannot help once the sign-in has ended, and each try is a row in the audit log.
    if (!isSignedOut) setTimeout(() => stream === source && listen(), RECONNECT_MS);
  });
}

amendAddress(app.dataset.amended);
addEventListener("load", showHit);
