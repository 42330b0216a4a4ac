// Where the belief would settle if the last step were repeated for ever.

import { number } from "../lib/format.js";
import { limitOf, swings } from "./dynamics.js";
import { moveName } from "./steps.js";

/** @typedef {import("./dynamics.js").Move} Move */

const BALANCE = "There, each observation adds just what the action's uncertainty takes away.";

/**
 * Before any step, it takes the move with the highest limit. Only a limit that is never passed is called a ceiling or a floor.
 * @type {(env: import("../lib/problem.js").Env, moves: Move[], steps: Move[], beliefs: number[][]) => {at: number | null, name: string, story: string}}
 */
export function limitAhead(env, moves, steps, beliefs) {
  const belief = beliefs.at(-1);
  const move = steps.at(-1) ?? moves.toSorted((a, b) => (limitOf(belief, b) ?? -1) - (limitOf(belief, a) ?? -1))[0];
  if (!move) return { at: null, name: "Limit", story: "" };
  const at = limitOf(belief, move);
  const told = (name, what) => ({ at, name, story: `Repeating “${moveName(env, move)}” ${what}` });
  if (at == null) return told("Limit", "does not settle at any belief.");
  const outset = beliefs[steps.findLastIndex((step) => step !== move) + 1][1];
  if (Math.abs(at - outset) < 1e-9) return told("Limit", "leaves the belief where it is.");
  if (swings(move)) return told("Limit", `swings the belief from one side of ${number(at)} to the other, and ever closer to it.`);
  const name = at > outset ? "Ceiling" : "Floor";
  return told(name, at < 1e-9 || at > 1 - 1e-9 ? "leads to certainty: nothing undoes what has been learnt." : `leads to ${number(at)} and no further. ${BALANCE}`);
}
