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

/** @type {(env: {action_names?: string[]}, action: number) => string} A bare index would read as a figure. */
export function actionName(env, action) {
  const name = env.action_names?.[action] ?? String(action);
  return name === String(action) ? `action ${name}` : name;
}

/** @type {(env: {action_names?: string[]}, action: number, text?: string) => HTMLElement} */
export const actionLabel = (env, action, text = actionName(env, action)) => h("span", { class: "action", "--colour": colourOf(action) }, text);
