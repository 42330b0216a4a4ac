// A slider and buttons that move through frames, by hand or on their own.

import { h } from "../lib/dom.js";
import { button, row } from "../lib/widgets.js";

const FRAME_MILLISECONDS = 450;

/**
 * @param {number} start The step to show, or NaN to keep to the last however many there are.
 * @param {AbortSignal} signal
 * @param {(index: number) => void} draw
 * @param {() => void} onSettle Called when the reader has chosen a step.
 * @returns {{element: HTMLElement, setTitles: (titles: string[], first: number) => void, chosen: () => number | null}}
 *   `first` is the number of the first frame's step.
 */
export function stepper(start, signal, draw, onSettle) {
  let [titles, first, step, timer] = [[], 0, start, 0];
  const last = () => titles.length - 1;
  const index = () => (Number.isNaN(step) ? last() : Math.min(Math.max(step - first, 0), last()));

  const title = h("label", { id: "frame", for: "step" }, "Sweep");
  const slider = h("input", { id: "step", type: "range", min: 0, oninput: () => show(Number(slider.value)), onchange: stop });
  const run = button("Run", () => (timer ? stop() : play()), { id: "run", class: "primary" });

  /** @param {number} wanted */
  function show(wanted) {
    if (titles.length === 0) return;
    step = wanted >= last() ? Number.NaN : Math.max(wanted, 0) + first;
    refresh();
  }

  function refresh() {
    Object.assign(slider, { max: last(), value: index(), ariaValueText: titles[index()] });
    title.textContent = titles[index()];
    draw(index());
  }

  function play() {
    if (index() === last()) show(0);
    run.textContent = "Pause";
    timer = setInterval(() => {
      show(index() + 1);
      if (index() === last()) stop();
    }, FRAME_MILLISECONDS);
  }

  function stop() {
    clearInterval(timer);
    timer = 0;
    run.textContent = "Run";
    onSettle();
  }

  const nudge = (id, label, symbol, by) => button(symbol, () => {
    show(index() + by);
    stop();
  }, { id, "aria-label": label, title: label });
  signal.addEventListener("abort", stop);
  return {
    element: h("div", { class: "stepper" }, h("div", { class: "field" }, h("span", {}, title), slider),
      row(nudge("back", "Back one step", "←", -1), nudge("forward", "Forward one step", "→", 1), run)),
    chosen: () => (Number.isNaN(step) ? null : step),
    setTitles(newTitles, newFirst) {
      [titles, first] = [newTitles, newFirst];
      refresh();
    },
  };
}
