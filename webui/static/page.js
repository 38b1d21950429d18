// Keeping the page current: going to another address in place, and refreshing on the server's events.

import { refreshDrawers } from "./drawers.js";
import { report, showingProgress } from "./feedback.js";
import { morph } from "./morph.js";
import { refusal, request } from "./server.js";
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
let isStale = false;
let isCatchingUp = false;

// The stream's address, less the stamp that changes with every refresh.
const topic = () => app.dataset.events.replace(/stamp=\d+/, "");

function hasUnsavedInput() {
  return [...app.querySelectorAll("form[method=post] :is(input, textarea)")].some((field) =>
    field.type === "checkbox" ? field.checked !== field.defaultChecked : field.value !== field.defaultValue,
  );
}

function isInUse() {
  return hasUnsavedInput() || document.activeElement.matches("input, textarea, select");
}

async function fetchAndShow(address, signal) {
  const answer = await request(address, { signal });
  if (answer.html === null) throw refusal(answer);
  const fetched = new DOMParser().parseFromString(answer.html, "text/html");
  if (answer.response.redirected) return location.assign(answer.response.url);
  // A passing state, such as indexing or an unplugged drive, must not replace what is being typed.
  const isHeldBack = answer.response.status !== 200 && isInUse();
  setBanner(isHeldBack ? fetched.querySelector(".empty h2").textContent : "");
  if (isHeldBack) return;
  showAges(fetched);
  document.title = fetched.title;
  morph(document.querySelector("#dark"), fetched.querySelector("#dark"));
  morph(app, fetched.querySelector("#app"));
  if (topic() !== streamTopic) listen();
}

// The latest request wins.
function load(address) {
  loading.controller.abort();
  const controller = new AbortController();
  const done = fetchAndShow(address, controller.signal);
  loading = { controller, settled: done.catch(() => {}) };
  return done;
}

export async function go(address, { replace = false } = {}) {
  history[replace ? "replaceState" : "pushState"](null, "", address);
  shownAddress = withoutFragment();
  const focused = document.activeElement;
  await showingProgress(load(address)).catch(report);
  if (!focused.isConnected) document.querySelector("main [data-row]")?.focus({ preventScroll: true });
}

addEventListener("popstate", () => withoutFragment() === shownAddress || location.reload());

export async function refresh() {
  for (let awaited; awaited !== loading; await awaited.settled) awaited = loading;
  await load(location.href).then(refreshDrawers, (error) => error.name === "AbortError" || setBanner(error.message));
}

async function catchUp() {
  isStale = true;
  if (isCatchingUp) return;
  isCatchingUp = true;
  while (isStale) {
    isStale = false;
    const started = performance.now();
    await refresh();
    await new Promise((resolve) => setTimeout(resolve, REST_FACTOR * (performance.now() - started)));
  }
  isCatchingUp = false;
}

function setBanner(message) {
  banner.hidden = !message;
  banner.querySelector("p").textContent = message;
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
    await refresh();
    setTimeout(() => stream === source && listen(), RECONNECT_MS);
  });
}
