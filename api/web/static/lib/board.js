// Draws a window of a grid-like world, and its key.

import { h } from "./dom.js";
import { percent } from "./format.js";

/** @typedef {import("./dom.js").Child} Child */
/**
 * @typedef {object} MapWindow
 * @property {number} top
 * @property {number} left
 * @property {number} rows
 * @property {number} columns
 * @property {boolean} whole
 * @property {string[]} labels
 * @property {Record<string, {role?: string, meaning: string}>} [tiles]
 * @property {number[]} [east_walls]
 * @property {{cell: number, symbol: string, name: string, prob: number}[]} [pieces]
 */

const CERTAIN = 1 - 1e-9;
const MOST_LABELS = 4;

/** @type {(prob: number) => string} Short enough for a cell. */
export function wholePercent(prob) {
  if (prob < 0.005) return "<1%";
  return prob > 0.99 && prob < CERTAIN ? ">99%" : percent(Math.round(prob * 100) / 100);
}

/** @type {(map: MapWindow, cell: number) => MapWindow["pieces"]} */
const piecesAt = ({ pieces = [] }, cell) => pieces.filter((piece) => piece.cell === cell);

/** @type {(map: MapWindow, cell: number) => MapWindow["pieces"]} */
export const uncertainPieces = (map, cell) => piecesAt(map, cell).filter(({ prob }) => prob < CERTAIN);

/** @type {(map: MapWindow, drawCell: (cell: number, contents: Child) => HTMLElement, attributes?: import("./dom.js").Attributes) => HTMLElement} */
export function board(map, drawCell, attributes = {}) {
  const cells = map.labels.map((label, cell) => {
    if (label === "#") return h("div", { class: "cell wall" });
    const pieces = piecesAt(map, cell).map(({ symbol, prob }) =>
      h("span", { class: prob < CERTAIN && "uncertain" }, symbol, prob < CERTAIN && ` ${wholePercent(prob)}`));
    const element = drawCell(cell, [label && h("span", { class: "tile" }, label), pieces.length > 0 && h("span", { class: "pieces" }, pieces)]);
    if (map.tiles?.[label]?.role) element.classList.add(map.tiles[label].role);
    element.classList.toggle("east-wall", Boolean(map.east_walls?.includes(cell)));
    return element;
  });
  return h("div", { class: "board", "--columns": map.columns, "--rows": map.rows, ...attributes }, cells);
}

/** @type {(map: MapWindow, markers?: [symbol: string, meaning: string][]) => HTMLElement} It lists only what the window shows. */
export function mapKey(map, markers = []) {
  const entry = (symbol, meaning, style = "") => h("li", {}, h("span", { class: `swatch ${style}` }, symbol), meaning);
  const shown = Object.entries(map.tiles ?? {}).filter(([label]) => label !== "#" && map.labels.includes(label));
  const tiles = [...Map.groupBy(shown, ([, tile]) => tile.meaning)].map(([meaning, alike]) => {
    const labels = alike.map(([label]) => label);
    return entry(labels.length > MOST_LABELS ? `${labels[0]}–${labels.at(-1)}` : labels.join(" "), meaning, alike[0][1].role);
  });
  const pieces = [...Map.groupBy(map.pieces ?? [], ({ name }) => name)].map(([name, alike]) =>
    entry(alike[0].symbol, alike.some(({ prob }) => prob < CERTAIN) ? `${name}, with its chance` : name));
  return h("ul", { class: "key", "aria-label": "Key" },
    markers.map(([symbol, meaning]) => entry(symbol, meaning, "marked")), pieces, tiles,
    map.labels.includes("#") && entry("", map.tiles?.["#"]?.meaning ?? "a wall", "wall"), map.east_walls && entry("", "a wall", "east-wall"));
}

/** @type {(map: MapWindow, place?: {row: number, column: number}) => number} It is -1 outside the window. */
export function cellAt(map, place) {
  if (!place) return -1;
  const [row, column] = [place.row - map.top, place.column - map.left];
  return row >= 0 && row < map.rows && column >= 0 && column < map.columns ? row * map.columns + column : -1;
}

/** @type {(map: MapWindow) => string} */
export const windowText = ({ top, left, rows, columns }) =>
  rows === 1 ? `${columns} cells of the row` : `rows ${top} to ${top + rows - 1} and columns ${left} to ${left + columns - 1}`;
