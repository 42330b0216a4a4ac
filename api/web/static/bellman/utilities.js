// The utilities and the policy of one frame, on a map or in a list.

import { actionName, colourOf, directionOf } from "../lib/actions.js";
import { board, cellAt, mapKey, windowText } from "../lib/board.js";
import { breakable, byId, h } from "../lib/dom.js";
import { count, number } from "../lib/format.js";
import { bar, button, note } from "../lib/widgets.js";

/** @typedef {{trace: import("./frames.js").Trace, env: import("../lib/problem.js").Env, discount: number, precision: number, byRounds: boolean}} Lab */
/** @typedef {{state: number, name: string, place?: {row: number, column: number}, value: number | null, action?: number, actionName: string}} Entry */

const SHORT_VERB = 5;
const keySteps = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };

/** @type {(lab: Lab, frame: import("./frames.js").Frame, choose: (name: string) => void) => import("../lib/dom.js").Child} */
export function utilities({ trace, env }, frame, choose) {
  const entries = trace.states.slice(0, trace.nearby).map((state, i) => {
    const action = state.terminal ? undefined : frame.policy?.[i];
    return { ...state, value: frame.U[i], action, actionName: action === undefined ? "" : actionName(env, action) };
  });
  const stateButton = (entry, content, attributes) => button(content, () => choose(entry.name), {
    id: `state-${entry.state}`, "aria-pressed": String(entry.state === trace.state.state),
    "aria-label": `${entry.name}: ${number(entry.value)} ${entry.actionName}`, ...attributes,
  });
  const isPart = entries.length < env.states;
  if (!trace.map) return [list(entries, stateButton), isPart && note(`These are ${entries.length} of ${count(env.states, "state")}.`)];
  return [
    h("div", { class: "scroll" }, map(trace, entries, stateButton)),
    mapKey(trace.map),
    note("Blue is above zero and orange below. Choose a cell to see its working. ",
      !trace.map.whole && `This is ${windowText(trace.map)}: choose a cell near an edge to move on.`,
      trace.map.whole && isPart && "Each cell holds several states: these are the most like the chosen one."),
  ];
}

/** @type {(entries: Entry[], stateButton: Function) => HTMLElement} */
function list(entries, stateButton) {
  const values = entries.map(({ value }) => value ?? 0);
  return h("div", { id: "utilities", class: "states" }, entries.map((entry) => stateButton(entry, [
    h("strong", {}, breakable(entry.name)),
    bar(entry.value ?? 0, Math.min(...values), Math.max(...values), colourOf(entry.value < 0 ? 1 : 0)),
    h("span", { class: "numeric" }, number(entry.value)),
    h("span", { class: "note" }, entry.terminal ? "terminal" : `${directionOf(entry.actionName)?.arrow ?? ""} ${entry.actionName}`),
  ])));
}

/** @type {(trace: import("./frames.js").Trace, entries: Entry[], stateButton: Function) => HTMLElement} */
function map(trace, entries, stateButton) {
  // Nobody stands on a cliff, so its cells show no value.
  const isCliff = (cell, entry) => trace.map.tiles?.[trace.map.labels[cell]]?.role === "hazard" && !entry.terminal && entry.state !== trace.state.state;
  const byCell = new Map(entries.map((entry) => [cellAt(trace.map, entry.place), entry]).filter(([cell, entry]) => !isCliff(cell, entry)));
  const largest = Math.max(...entries.map(({ value }) => Math.abs(value))) || 1;
  const places = entries.every(({ value }) => Number.isInteger(value)) ? 0 : Math.max((trace.map.columns > 6 ? 2 : 3) - Math.max(Math.floor(Math.log10(largest)), 0), 0);
  const amount = (value) => number(value, largest < 0.01 ? undefined : places);
  const letters = Math.max(...entries.map(({ value }) => amount(value).length));
  const hasLongVerbs = entries.some((entry) => entry.actionName.length > SHORT_VERB);

  // The map is one stop for Tab. Arrow keys move within it, over any walls.
  const moveFocus = (event, from) => {
    if (!Object.hasOwn(keySteps, event.key)) return;
    event.preventDefault();
    const [down, right] = keySteps[event.key];
    for (let distance = 1, cell = 0; cell >= 0; distance++) {
      cell = cellAt(trace.map, { row: from.row + down * distance, column: from.column + right * distance });
      if (byCell.has(cell)) return byId(`state-${byCell.get(cell).state}`).focus();
    }
  };
  return board(trace.map, (cell, contents) => {
    const entry = byCell.get(cell);
    if (!entry) return h("div", { class: "cell" }, contents);
    const arrow = directionOf(entry.actionName)?.arrow;
    return stateButton(entry, [
      contents,
      h("span", { class: arrow ? "arrow" : "verb" }, arrow ?? entry.actionName),
      h("span", { class: "amount" }, amount(entry.value)),
    ], {
      class: "cell", title: `${entry.name} ${entry.actionName}`.trim(), tabindex: entry.state === trace.state.state ? 0 : -1, onkeydown: (event) => moveFocus(event, entry.place),
      "--heat": (0.7 * Math.abs(entry.value)) / largest, "--colour": colourOf(entry.value < 0 ? 1 : 0),
    });
  }, { id: "utilities", role: "group", "aria-label": "States", "--letters": letters, "--least-letters": hasLongVerbs ? SHORT_VERB : 3 });
}
