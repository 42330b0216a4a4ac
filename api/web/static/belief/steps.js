// The steps that a reader can choose, as buttons and as part of an address.

import { actionLabel, actionName } from "../lib/actions.js";
import { h } from "../lib/dom.js";
import { nameOf, percent } from "../lib/format.js";
import { button, note } from "../lib/widgets.js";
import { chanceOf } from "./dynamics.js";

/** @typedef {import("./dynamics.js").Move} Move */
/** @typedef {import("../lib/problem.js").Env} Env */

const MOST_BUTTONS = 60;
const MOST_REPEATS = 1000;

/** @type {(env: Env, move: Move) => string} */
export const moveName = (env, { action, observation }) => `${actionName(env, action)}, saw ${nameOf(env.observation_names, observation)}`;

/** @type {(env: Env, moves: Move[], belief: number[], take: (move: Move) => void) => import("../lib/dom.js").Child} */
export function moveButtons(env, moves, belief, take) {
  const likeliest = new Set(moves.toSorted((a, b) => chanceOf(belief, b) - chanceOf(belief, a)).slice(0, MOST_BUTTONS));
  const buttons = moves.filter((move) => likeliest.has(move)).map((move) => {
    const chance = chanceOf(belief, move);
    return button([actionLabel(env, move.action, moveName(env, move)), h("small", {}, percent(chance))], () => take(move),
      { id: `move-${move.action}-${move.observation}`, "aria-disabled": chance === 0 });
  });
  const goesOn = new Set(moves.map(({ action }) => action));
  return [
    h("div", { class: "moves" }, buttons),
    note(`A percentage is the chance ${env.terminates ? "that the episode goes on with" : "of"} that observation, if the action is taken now. `,
      goesOn.size < env.actions && "Actions that always end the episode are left out. ",
      moves.length > MOST_BUTTONS && `Only the ${MOST_BUTTONS} likeliest are shown.`),
  ];
}

/** @type {(steps: Move[]) => string} As in 0:1*8,1:0. */
export function writeSteps(steps) {
  const runs = [];
  for (const step of steps) {
    if (runs.at(-1)?.step === step && runs.at(-1).times < MOST_REPEATS) runs.at(-1).times++;
    else runs.push({ step, times: 1 });
  }
  return runs.map(({ step, times }) => `${step.action}:${step.observation}${times > 1 ? `*${times}` : ""}`).join(",");
}

/** @type {(text: string | null, moves: Move[]) => Move[]} */
export function readSteps(text, moves) {
  return (text ? text.split(",") : []).flatMap((run) => {
    const [, key, times = 1] = /^(\d+:\d+)(?:\*(\d+))?$/.exec(run) ?? [];
    const move = moves.find(({ action, observation }) => `${action}:${observation}` === key);
    if (!move || times > MOST_REPEATS) throw new Error(`the address holds a step that this model cannot take: ${run}`);
    return Array(Number(times)).fill(move);
  });
}
