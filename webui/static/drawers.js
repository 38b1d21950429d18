// A row's drawer, such as a diff: fetched when it is opened, and again when the page is refreshed.

import { morph } from "./morph.js";
import { ask } from "./server.js";

function drawerOf(button) {
  return button.closest("li").querySelector(".drawer");
}

async function fill(button) {
  const wanted = document.createElement("div");
  try {
    wanted.innerHTML = (await ask(button.dataset.drawer)).html;
  } catch (error) {
    wanted.appendChild(document.createElement("p")).textContent = error.message;
  }
  const [shown, fetched] = [drawerOf(button).firstElementChild, wanted.firstElementChild];
  if (shown.tagName === fetched.tagName) morph(shown, fetched);
  else shown.replaceWith(fetched);
}

export function toggleDrawer(button) {
  const drawer = drawerOf(button);
  drawer.hidden = !drawer.hidden;
  button.setAttribute("aria-expanded", String(!drawer.hidden));
  if (!drawer.hidden) fill(button);
}

export function refreshDrawers() {
  document.querySelectorAll("[data-drawer][data-changing][aria-expanded=true]").forEach(fill);
}
