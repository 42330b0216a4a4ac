// The value function: its alpha vectors, and where each agent changes its action.

import { actionLabel } from "../lib/actions.js";
import { h } from "../lib/dom.js";
import { chance, count, nameOf, number } from "../lib/format.js";
import { finePrecision } from "../lib/precision.js";
import { note, row, table } from "../lib/widgets.js";
import { regionChart, valueChart, vectorName } from "./charts.js";
import { valueAt } from "./plans.js";

/** @typedef {import("./charts.js").Frame} Frame */
/** @typedef {import("./plans.js").Plans} Plans */

const MOST_ROWS = 12;
const TENTHS = Array.from({ length: 11 }, (_, i) => i / 10);

/** @type {(env: Frame["env"], value: number) => string} What planning cannot tell from zero is zero. */
const valueText = (env, value) => number(Math.abs(value) < finePrecision(env) ? 0 : value);

/** @type {(frame: Frame, plans: Plans) => import("../lib/dom.js").Child} */
export function valueFunction(frame, plans) {
  const { env, belief } = frame;
  if (plans.vectors.length === 0) return note("No action is on offer in both states, so only a certain belief has a value. The Bellman lab shows those.");
  const label = (action) => actionLabel(env, action);
  const actions = plans.actionsAt(belief);
  const rows = Object.entries(plans.regions).map(([agent, regions]) =>
    [agent, regions.slice(1).map(({ from }) => chance(from)).join(", ") || "never", label(actions[agent])]);
  const value = Math.max(...plans.vectors.map((vector) => valueAt(vector, belief)));
  return [
    row([...new Set(plans.surface.map(({ action }) => action))].sort((a, b) => a - b).map(label)),
    valueChart(frame, plans),
    note("Each line is an alpha vector: the value of one plan, coloured by its first action. ",
      plans.surface.length > 1 ? `The best of these ${count(plans.surface.length)} is worth ` : "The only one that is ever best is worth ", h("strong", { id: "value" }, valueText(env, value)), " at the present belief",
      env.horizon ? `, with ${env.horizon > 1 ? "all " : ""}${count(env.horizon, "step")} to go. ` : ". ", !plans.converged && "Planning was cut short, so better plans may exist."),
    h("h3", {}, "Where each agent changes its action"),
    regionChart(frame, plans),
    table("lll", ["Agent", "Changes at", "Would now"], rows, { id: "switches" }),
    note("At that very belief, a tie goes to the first action, or for mls to the first state."),
    h("h3", {}, "The alpha vectors"),
    vectorTable(frame, plans.surface),
  ];
}

/** @type {(frame: Frame, surface: Plans["surface"]) => import("../lib/dom.js").Child} */
function vectorTable({ env, belief }, surface) {
  const bestAt = (at) => surface.findIndex(({ to }) => at <= to);
  const places = surface.length > MOST_ROWS ? new Set([...TENTHS, belief].sort((a, b) => a - b).map(bestAt)) : surface.keys();
  const rows = Array.from(places, (place) => {
    const { action, values, from } = surface[place];
    return [h(place === bestAt(belief) ? "strong" : "span", {}, vectorName(place), " ", actionLabel(env, action)), ...values.map((value) => valueText(env, value)), chance(from)];
  });
  const worthIn = (state) => `Worth in ${nameOf(env.state_names, state).replace(/^\d+$/, "state $&")}`;
  return [
    table("lrrr", ["Vector and first action", worthIn(0), worthIn(1), "Best from"], rows, { id: "vectors" }),
    surface.length > MOST_ROWS && note("These are the best at the present belief, and at 0, 0.1, 0.2 and so on."),
  ];
}
