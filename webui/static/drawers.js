// A row's drawer, such as a diff: fetched when it is opened, and again when the page is refreshed.

import { ask } from "./server.js";
import { offer, show } from "./still.js";
import { showAges } from "./times.js";

function drawerOf(button) {
  return button.closest("li").querySelector(".drawer");
}

async function fill(button, update) {
  const drawer = drawerOf(button);
  const wanted = document.createElement("div");
  try {
    wanted.innerHTML = (await ask(button.dataset.drawer)).html;
  } catch (error) {
    wanted.appendChild(document.createElement("p")).textContent = error.message;
  }
  showAges(wanted);
  if (drawer.isConnected) update(drawer, wanted);
}

export function toggleDrawer(button) {
  const drawer = drawerOf(button);
  drawer.hidden = !drawer.hidden;
  button.setAttribute("aria-expanded", String(!drawer.hidden));
  if (!drawer.hidden) fill(button, show);
}

export function refreshDrawers(isAskedFor) {
  const open = document.querySelectorAll("[data-drawer][data-changing][aria-expanded=true]");
  for (const button of open) fill(button, isAskedFor ? show : offer);
}
