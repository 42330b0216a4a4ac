// Runs a view's requests, and shows a failure where it happened.

import { Unreachable } from "./api.js";
import { pause, serverBack } from "./connection.js";
import { fill, h } from "./dom.js";
import { sentence } from "./format.js";

/** @typedef {() => Promise<unknown>} Task */

/** @type {(error: {message: string}) => HTMLElement} */
export const failureNote = (error) => h("p", { class: "error", role: "alert" }, sentence(error.message));

/** @type {(place: Element) => void} Scrolls to the failure that `place` holds, if any. */
export const showFailure = (place) => place.querySelector(":scope > .error")?.scrollIntoView({ block: "nearest" });

// A view that has just opened may scroll to a failure. Once the reader has touched it, it stays put.
let untouched = true;
for (const type of ["hashchange", "pointerdown", "keydown", "wheel"]) {
  addEventListener(type, () => { untouched = type === "hashchange"; }, { passive: true });
}

/** @type {(place: Element, task: Task) => Promise<Error | undefined>} A failure replaces what `place` holds, and is returned. */
async function run(place, task) {
  place.querySelector(":scope > :is(.error, .retry)")?.remove();
  try {
    await task();
  } catch (error) {
    if (error.name === "AbortError") return;
    fill(place, failureNote(error));
    if (error instanceof TypeError) reportError(error); // the page's own fault
    return error;
  }
}

/** @type {(place: Element, task: Task) => Promise<void>} For what the reader asks to be done. Its failure is brought into view, and it is never repeated. */
export async function attempt(place, task) {
  const error = await run(place, task);
  if (!error) return;
  const shown = place.firstChild;
  showFailure(place);
  if (error instanceof Unreachable) {
    serverBack().then(() => shown.replaceWith(h("p", { class: "note retry", role: "status" }, "The server did not answer that, but is back now.")));
  }
}

/** @type {(place: Element, task: Task) => Promise<void>} For a task that only reads. It is repeated while the server or its database is away. */
export async function load(place, task) {
  for (;;) {
    const error = await run(place, task);
    if (error instanceof Unreachable) await serverBack();
    else if (error?.status === 503) await pause(2000);
    else break;
  }
  if (untouched) showFailure(place);
}

/** @type {(place: Element) => (task: Task) => Promise<void>} Attempts tasks in the order given, so no key press is lost. */
export function inTurn(place) {
  let last = Promise.resolve();
  return (task) => {
    last = last.then(() => attempt(place, task));
    return last;
  };
}

/**
 * Guards a listener against a double click. It ignores events while it is at work, and also
 * the second click of a pair, which may land on a button that the first one has just drawn.
 * @type {(listener: (event: Event) => unknown) => (event: Event) => Promise<void>}
 */
export function singly(listener) {
  let atWork = false;
  return async (event) => {
    if (atWork || event.detail > 1) return;
    const control = event.submitter ?? event.currentTarget;
    atWork = true;
    control.ariaBusy = true;
    try {
      await listener(event);
    } finally {
      atWork = false;
      control.ariaBusy = null;
    }
  };
}

/**
 * Makes a task that only reads skip the calls that later ones have overtaken. It does not abort
 * the one under way, which would throw away a solve that the next call needs too.
 * @type {(place: Element, task: (isStale: () => boolean) => Promise<unknown>) => () => Promise<void>}
 */
export function latest(place, task) {
  let [calls, last] = [0, Promise.resolve()];
  return async () => {
    const call = ++calls;
    const isStale = () => call !== calls;
    place.ariaBusy = true;
    last = last.then(() => load(place, async () => isStale() || task(isStale)));
    await last;
    if (!isStale()) place.ariaBusy = null;
  };
}

/** @type {(place: Element, signal: AbortSignal, task: Task) => Promise<void>} Repeats a task while the page is in sight. */
export async function keepFresh(place, signal, task) {
  while (!signal.aborted) {
    await load(place, task);
    do await pause(1500);
    while (document.hidden && !signal.aborted);
  }
}
