// Toasts, dialogs, and the bar that shows a slow request.

const TOAST_MS = 7000;
const TOASTS_SHOWN = 3;
export const dialog = document.querySelector("#dialog");
let requestsUnderWay = 0;

// An error stays until it is dismissed.
export function toast(message, { isError = false, undo = null } = {}) {
  const toasts = document.querySelector("#toasts");
  const element = document.querySelector("#toast").content.firstElementChild.cloneNode(true);
  const [undoButton, closeButton] = element.querySelectorAll("button");
  element.querySelector("p").textContent = message;
  closeButton.addEventListener("click", () => element.remove());
  undoButton.hidden = !undo;
  undoButton.addEventListener("click", () => {
    element.remove();
    undo();
  });
  if (isError) element.setAttribute("role", "alert");
  else dismissLater(element);
  // A pile would cover the page, so only those that still offer Undo stay.
  for (const earlier of [...toasts.children]) if (earlier.querySelector("button").hidden) earlier.remove();
  toasts.append(element);
  if (toasts.children.length > TOASTS_SHOWN) toasts.firstElementChild.remove();
}

function dismissLater(element) {
  setTimeout(() => (element.matches(":hover, :focus-within") ? dismissLater(element) : element.remove()), TOAST_MS);
}

// An open dialog shows the refusal itself, and so keeps what was typed into it.
export function report(error) {
  if (error.name === "AbortError") return;
  if (!dialog.open) return toast(error.message, { isError: true });
  const notice = Object.assign(document.createElement("p"), { className: "notice error", textContent: error.message });
  notice.setAttribute("role", "alert");
  dialog.querySelector("[role=alert]")?.remove();
  dialog.querySelector(".choices").before(notice);
}

export function showDialog(html) {
  dialog.innerHTML = html;
  if (!dialog.open) dialog.showModal();
}

export function confirmed(question, verb) {
  const box = document.querySelector("#confirm");
  box.querySelector("p").textContent = question;
  box.querySelector("[value=yes]").textContent = verb;
  box.returnValue = "";
  box.showModal();
  return new Promise((resolve) => {
    box.addEventListener("close", () => resolve(box.returnValue === "yes"), { once: true });
  });
}

export async function showingProgress(work) {
  const bar = document.querySelector("#busy");
  requestsUnderWay += 1;
  bar.hidden = false;
  try {
    return await work;
  } finally {
    requestsUnderWay -= 1;
    bar.hidden = requestsUnderWay === 0;
  }
}

// It may have shown a member's token.
dialog.addEventListener("close", () => dialog.open || dialog.replaceChildren());

// A stray Esc must not throw a half-written text away. The Cancel button still does.
dialog.addEventListener("cancel", (event) => dialog.querySelector("textarea")?.value && event.preventDefault());
