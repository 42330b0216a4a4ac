// Draws a window of a grid-like world.

import { h } from "./dom.js";

/** @typedef {{top: number, left: number, rows: number, columns: number, whole: boolean, labels: string[]}} MapWindow */

/** @type {(map: MapWindow, drawCell: (cell: number, label: HTMLElement | "") => HTMLElement, attributes?: import("./dom.js").Attributes) => HTMLElement} */
export function board(map, drawCell, attributes = {}) {
  const cells = map.labels.map((label, cell) =>
    label === "#" ? h("div", { class: "cell wall" }) : drawCell(cell, label && h("span", { class: "tile" }, label)));
  return h("div", { class: "board", "--columns": map.columns, "--rows": map.rows, ...attributes }, cells);
}

/** @type {(map: MapWindow, place?: {row: number, column: number}) => number} It is -1 outside the window. */
export function cellAt(map, place) {
  if (!place) return -1;
  const [row, column] = [place.row - map.top, place.column - map.left];
  return row >= 0 && row < map.rows && column >= 0 && column < map.columns ? row * map.columns + column : -1;
}

/** @type {(map: MapWindow) => string} */
export const windowText = ({ top, left, rows, columns }) => `rows ${top} to ${top + rows - 1} and columns ${left} to ${left + columns - 1}`;
