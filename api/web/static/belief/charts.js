// The belief lab's figures. They share one horizontal axis: the belief.

import { actionName, colourOf } from "../lib/actions.js";
import { svg } from "../lib/dom.js";
import { nameOf, number, plain, scientific } from "../lib/format.js";
import { valueAt } from "./plans.js";

/** @typedef {{width: number, env: import("../lib/problem.js").Env, belief: number}} Frame */
/** @typedef {import("./plans.js").Plans} Plans */

const LEFT = 48;
const RIGHT = 12;
const MOST_STEPS = 40;
const MOST_LINES = 40;
const NAME_WIDTH = 16;
const TICK_LETTERS = 6;

/** @type {(place: number) => string} Vectors are numbered from the left. */
export const vectorName = (place) => `α${place + 1}`;

/** @type {(frame: Frame, belief: number) => number} */
const xOf = ({ width }, belief) => LEFT + belief * (width - LEFT - RIGHT);

/** @type {(x1: number, y1: number, x2: number, y2: number, style: string, colour?: string) => SVGElement} */
const line = (x1, y1, x2, y2, style, colour) => svg("line", { x1, y1, x2, y2, class: style, "--colour": colour });

/** @type {(x: number, y: number, content: string | number, anchor?: string, style?: string) => SVGElement} */
const text = (x, y, content, anchor = "middle", style = "") => svg("text", { x, y, "text-anchor": anchor, class: style }, content);

/** @type {(frame: Frame, height: number, label: string, ...children: import("../lib/dom.js").Child[]) => SVGElement} */
const chart = ({ width }, height, label, ...children) => svg("svg", { class: "chart", width, height, role: "img", "aria-label": label }, children);

/** @type {(frame: Frame, top: number, bottom: number) => SVGElement[]} */
function beliefAxis(frame, top, bottom) {
  const sureOf = (state) => `sure of ${nameOf(frame.env.state_names, state).slice(0, 18)}`;
  return [
    [0, 0.25, 0.5, 0.75, 1].map((tick) => [line(xOf(frame, tick), top, xOf(frame, tick), bottom, "grid"), text(xOf(frame, tick), bottom + 16, tick)]),
    text(xOf(frame, 0), bottom + 33, `← ${sureOf(0)}`, "start"),
    text(xOf(frame, 1), bottom + 33, `${sureOf(1)} →`, "end"),
  ];
}

/** @type {(frame: Frame, path: number[], actions: number[], limit: number | null, limitName: string) => SVGElement} Time runs down. */
export function pathChart(frame, path, actions, limit, limitName) {
  const [top, bottom] = [28, 178];
  const first = Math.max(path.length - 1 - MOST_STEPS, 0);
  const rows = Math.max(path.length - 1 - first, 6);
  const points = path.slice(first).map((belief, i) => ({ step: first + i, x: xOf(frame, belief), y: top + (i / rows) * (bottom - top - 8) }));
  const labelled = points.filter((_, i) => i % Math.ceil(rows / 6) === 0);
  return chart(frame, bottom + 40, `The belief's path, now at ${number(frame.belief)}`,
    beliefAxis(frame, top - 8, bottom),
    text(LEFT - 12, 12, "step", "end"),
    labelled.map(({ step, y }) => text(LEFT - 12, y + 4, step, "end")),
    limit != null && [
      line(xOf(frame, limit), top - 8, xOf(frame, limit), bottom, "limit"),
      text(Math.min(Math.max(xOf(frame, limit), LEFT + 40), frame.width - 44), 12, `${limitName.toLowerCase()} ${number(limit)}`, "middle", "strong"),
    ],
    svg("polyline", { class: "trail", points: points.map(({ x, y }) => `${x},${y}`).join(" ") }),
    points.map(({ step, x, y }) =>
      svg("circle", { class: "dot", cx: x, cy: y, r: step === path.length - 1 ? 6 : 3.5, "--colour": step > 0 && colourOf(actions[step - 1]) })));
}

/** @type {(low: number, high: number) => number[]} */
function roundTicks(low, high) {
  const unit = 10 ** Math.floor(Math.log10((high - low) / 4));
  const step = unit * [1, 2, 5, 10].find((multiple) => (high - low) / (unit * multiple) <= 6);
  const first = Math.ceil(low / step);
  return Array.from({ length: Math.floor(high / step) - first + 1 }, (_, i) => (first + i) * step);
}

/** @type {(tick: number) => string} The shorter of its two spellings, if the plain one would not fit. */
function tickLabel(tick) {
  const [long, short] = [plain(tick), scientific(tick)];
  return long.length > Math.max(TICK_LETTERS, short.length) ? short : long;
}

/** @type {(frame: Frame, plans: Plans) => SVGElement} */
export function valueChart(frame, { vectors, surface }) {
  const [top, bottom] = [24, 234];
  const corners = surface.flatMap((piece) => [valueAt(piece, piece.from), valueAt(piece, piece.to)]);
  const [least, most] = [Math.min(...corners), Math.max(...corners)];
  const span = Math.max(most - least, 0.1 * (most - Math.min(...vectors.flatMap(({ values }) => values)))) || 1;
  const [low, high] = [least - 0.8 * span, most + 0.15 * span];
  const yOf = (value) => bottom - ((value - low) / (high - low)) * (bottom - top);
  const segment = (vector, from, to, style) =>
    line(xOf(frame, from), yOf(valueAt(vector, from)), xOf(frame, to), yOf(valueAt(vector, to)), style, colourOf(vector.action));
  const now = Math.max(...vectors.map((vector) => valueAt(vector, frame.belief)));
  const stride = Math.ceil(surface.length / MOST_LINES);
  return chart(frame, bottom + 40, `${vectors.length} alpha vectors, whose upper surface is ${number(now)} at the present belief`,
    roundTicks(low, high).map((tick) => [line(LEFT, yOf(tick), xOf(frame, 1), yOf(tick), "grid"), text(LEFT - 8, yOf(tick) + 4, tickLabel(tick), "end")]),
    text(0, 12, "expected return", "start"),
    beliefAxis(frame, top, bottom),
    svg("svg", { height: bottom }, surface.filter((_, i) => i % stride === 0).map((vector) => segment(vector, 0, 1, "vector"))),
    surface.map((piece) => segment(piece, piece.from, piece.to, "surface")),
    surface.map((piece, i) => {
      const middle = (piece.from + piece.to) / 2;
      return xOf(frame, piece.to) - xOf(frame, piece.from) > NAME_WIDTH && text(xOf(frame, middle), yOf(valueAt(piece, middle)) - 12, vectorName(i), "middle", "strong");
    }),
    line(xOf(frame, frame.belief), top, xOf(frame, frame.belief), bottom, "now"),
    svg("circle", { class: "dot", cx: xOf(frame, frame.belief), cy: yOf(now), r: 5 }));
}

/** @type {(frame: Frame, plans: Plans) => SVGElement} A strip for each agent, cut where its action changes. */
export function regionChart(frame, { regions }) {
  const [pitch, height, letterWidth] = [34, 26, 7];
  const strips = Object.entries(regions).map(([agent, stretches], i) => [
    text(LEFT - 8, i * pitch + 21, agent, "end", "strong"),
    stretches.map(({ from, to, action }) => {
      const [x, width, name] = [xOf(frame, from), xOf(frame, to) - xOf(frame, from), actionName(frame.env, action)];
      return [
        svg("rect", { class: "region", x, y: i * pitch + 4, width, height, "--colour": colourOf(action) }, svg("title", {}, name)),
        name.length * letterWidth < width && text(x + width / 2, i * pitch + 21, name, "middle", "strong"),
      ];
    }),
  ]);
  const x = xOf(frame, frame.belief);
  const pointers = strips.map((_, i) => svg("path", { class: "pointer", d: `M${x - 5},${i * pitch}h10l-5,8z` }));
  return chart(frame, strips.length * pitch, "Each agent's action along the interval, as in the table that follows", strips, pointers);
}
