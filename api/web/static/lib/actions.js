// How an action looks everywhere: its colour always comes with its name or its arrow.

import { h } from "./dom.js";

const HUES = 6;

const directions = [
  { names: ["up", "north"], arrow: "↑", key: "ArrowUp" },
  { names: ["down", "south"], arrow: "↓", key: "ArrowDown" },
  { names: ["left", "west"], arrow: "←", key: "ArrowLeft" },
  { names: ["right", "east"], arrow: "→", key: "ArrowRight" },
];

/** @type {(name: string) => {arrow: string, key: string} | undefined} */
export const directionOf = (name) => directions.find(({ names }) => names.includes(name.toLowerCase()));

/** @type {(action: number) => string} */
export const colourOf = (action) => `var(--hue-${action % HUES})`;

/** @type {(name: string, action: number) => HTMLElement} */
export const actionLabel = (name, action) => h("span", { class: "action", "--colour": colourOf(action) }, name);
