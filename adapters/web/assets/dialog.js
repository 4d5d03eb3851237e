// @ts-check
// The one dialog. It has an entry in the browser's history, so that Back closes it.

import { byId, el, focusQuietly, update } from "./dom.js";
import { announceFailure } from "./toast.js";

/** @import {Child} from "./dom.js" */
/** @typedef {{key: string, title: Child[], badge: Child, body: (Child | Child[])[], controls?: Child[]}} Content */

const dialog = /** @type {HTMLDialogElement} */ (byId("dialog"));
let lastRequest = 0;
/** The key of what is shown. */
let shown = "";
/** @type {Element | null | undefined} for the focus, if the button that opened the dialog has gone */
let openedFrom;
/** Settles once the entry of a closed dialog has left the history. */
let leftHistory = Promise.resolve();

// A drag that selects text and ends outside is also a click on the backdrop.
let backdropEvents = 0;
dialog.addEventListener("pointerdown", ({ target }) => (backdropEvents = Number(target === dialog)));
dialog.addEventListener("pointerup", ({ target }) => (backdropEvents += Number(target === dialog)));
dialog.addEventListener("click", ({ target }) => target === dialog && backdropEvents === 2 && closeDialog());

if (history.state?.isDialog) history.replaceState(null, ""); // after a reload
window.addEventListener("popstate", () => dialog.open && !history.state?.isDialog && closeDialog());
dialog.addEventListener("close", () => {
  if (dialog.open) return;
  if (dialog.contains(document.activeElement) || document.activeElement === document.body) focusQuietly(openedFrom);
  if (!history.state?.isDialog) return;
  leftHistory = new Promise((resolve) => window.addEventListener("popstate", () => resolve(), { once: true }));
  history.back();
});

export function closeDialog() {
  lastRequest++;
  dialog.close();
}

export const isDialogOpen = () => dialog.open;

/** @param {string} key */
export const isShowing = (key) => dialog.open && shown === key;

/**
 * Shows what is read, unless the owner has asked for something else meanwhile.
 * @template T
 * @param {Promise<T>} reading
 * @param {(read: T) => Content} draw
 */
export async function openDialog(reading, draw) {
  const request = ++lastRequest;
  try {
    const [read] = await Promise.all([reading, leftHistory]);
    if (request === lastRequest) show(draw(read));
  } catch (error) {
    announceFailure(error);
  }
}

/** @param {Content} content */
function show({ key, title, badge, body, controls = [] }) {
  const isOther = !isShowing(key);
  shown = key;
  update(dialog, el("div", { "data-key": key },
    el("div", { class: "top bar" },
      el("h2", { id: "dialog-title" }, title), badge,
      el("button", { type: "button", autofocus: true, onclick: closeDialog }, "Close")),
    el("div", { class: "body" }, ...body),
    el("div", { class: "bottom" },
      el("div", { id: "dialog-stale", role: "status" }),
      el("div", { id: "dialog-toast", role: "status" }),
      el("div", { class: "controls" }, controls))));
  if (!dialog.open) {
    openedFrom = document.activeElement?.closest("section");
    dialog.showModal();
    if (!history.state?.isDialog) history.pushState({ isDialog: true }, "");
  }
  if (isOther) dialog.scrollTop = 0;
}
