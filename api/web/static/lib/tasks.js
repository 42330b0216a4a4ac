// Runs a view's requests, and shows a failure where it happened.

import { fill, h } from "./dom.js";
import { sentence } from "./format.js";

/** @type {(error: {message: string}) => HTMLElement} */
export const failureNote = (error) => h("p", { class: "error", role: "alert" }, sentence(error.message));

/** @type {(place: Element, task: () => Promise<unknown>) => Promise<void>} A failure replaces what `place` holds. */
export async function attempt(place, task) {
  place.querySelector(":scope > .error")?.remove();
  try {
    await task();
  } catch (error) {
    if (error.name === "AbortError") return;
    fill(place, failureNote(error));
    if (error instanceof TypeError) reportError(error); // the page's own fault
  }
}

/** @type {(place: Element) => (task: () => Promise<unknown>) => Promise<void>} Runs tasks in the order given, so no key press is lost. */
export function inTurn(place) {
  let last = Promise.resolve();
  return (task) => {
    last = last.then(() => attempt(place, task));
    return last;
  };
}

/**
 * Makes a task skip the calls that later ones have overtaken. It does not abort the one
 * under way, which would throw away a solve that the next call needs too.
 * @type {(place: Element, task: (isStale: () => boolean) => Promise<unknown>) => () => Promise<void>}
 */
export function latest(place, task) {
  const enqueue = inTurn(place);
  let calls = 0;
  return async () => {
    const call = ++calls;
    const isStale = () => call !== calls;
    place.ariaBusy = true;
    await enqueue(async () => isStale() || task(isStale));
    if (!isStale()) place.ariaBusy = null;
  };
}

/** @type {(milliseconds: number) => Promise<void>} */
export const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

/** @type {(place: Element, signal: AbortSignal, task: () => Promise<unknown>) => Promise<void>} Repeats a task while the page is in sight. */
export async function keepFresh(place, signal, task) {
  while (!signal.aborted) {
    await attempt(place, task);
    do await pause(1500);
    while (document.hidden && !signal.aborted);
  }
}
