// The value function over a two-state belief, and where each agent changes its action.

import { post } from "../lib/api.js";
import { allowedTime } from "../lib/openapi.js";
import { finePrecision } from "../lib/precision.js";

/** @typedef {{action: number, values: number[]}} Vector A plan's value in each state. */
/** @typedef {{from: number, to: number, action: number}} Region */
/** @typedef {{vectors: Vector[], surface: (Region & Vector)[], regions: Record<string, Region[]>, actionsAt: (belief: number) => Record<string, number>, converged: boolean}} Plans */

const NARROWEST = 1e-9;
const ROUNDING = 1e-3; // of the precision

/** @type {(vector: Vector, belief: number) => number} */
export const valueAt = ({ values }, belief) => values[0] * (1 - belief) + values[1] * belief;

/** @type {(problem: import("../lib/address.js").Problem, env: import("../lib/problem.js").Env, signal: AbortSignal) => Promise<Plans>} */
export async function loadPlans(problem, env, signal) {
  const hidden = env.kind === "pomdp";
  const precision = finePrecision(env);
  const [seen, solved] = await Promise.all([
    post("v1/solve", { ...problem, precision, fully_observed: hidden, include_values: true }, signal),
    hidden && post("v1/solve", { ...problem, precision, planner: "incremental-pruning", timeout: allowedTime(10), include_policy: true }, signal),
  ]);
  const averaged = seen.Q[0].map((value, action) => ({ action, values: [value, seen.Q[1][action]] })).filter(({ values }) => !values.includes(null));
  // A policy has a set of vectors for each state when the state is always shown, and then QMDP is exact.
  const sets = solved ? solved.policy_file.vectors.at(-1) : [];
  const vectors = sets.length === 1 ? unpack(sets[0]) : averaged;
  const surface = upperSurface(vectors, precision);
  const mlsActions = hidden ? [0, 1].map((state) => bestAction(averaged, state, precision)) : seen.policy; // mls breaks ties by index, and the MDP's policy may not
  const likeliest = [{ from: 0, to: 0.5, action: mlsActions[0] }, { from: 0.5, to: 1, action: mlsActions[1] }];
  const regions = { belief: merged(surface), qmdp: merged(upperSurface(averaged, precision)), mls: merged(likeliest) };
  const actionsAt = (belief) => ({
    belief: bestAction(vectors, belief, precision), qmdp: bestAction(averaged, belief, precision), mls: mlsActions[belief > 0.5 + NARROWEST ? 1 : 0],
  });
  return { vectors, surface, regions, actionsAt, converged: (solved || seen).converged };
}

/** @type {(vectors: Vector[], belief: number, tie: number) => number} As for the agents themselves, a tie goes to the lowest action. */
function bestAction(vectors, belief, tie) {
  const most = Math.max(...vectors.map((vector) => valueAt(vector, belief)));
  return Math.min(...vectors.filter((vector) => valueAt(vector, belief) >= most - tie).map(({ action }) => action));
}

/** @type {(set: {actions: number[], values?: number[][], packed?: string}) => Vector[]} */
function unpack({ actions, values, packed = "" }) {
  const bytes = new DataView(Uint8Array.from(atob(packed), (character) => character.charCodeAt(0)).buffer);
  return actions.map((action, i) => ({ action, values: values?.[i] ?? [0, 8].map((offset) => bytes.getFloat64(16 * i + offset, true)) }));
}

/** @type {(vectors: Vector[], precision: number) => (Region & Vector)[]} The best vector on each stretch of the interval; ties go to the lowest action. */
function upperSurface(vectors, precision) {
  const slope = ({ values }) => values[1] - values[0];
  const hull = [];
  for (const vector of vectors.toSorted((a, b) => slope(a) - slope(b) || a.action - b.action)) {
    const gains = (top, belief) => valueAt(vector, belief) - valueAt(top, belief);
    if (hull.length > 0 && gains(hull.at(-1), 1) <= precision * ROUNDING) continue;
    while (hull.length > 0 && gains(hull.at(-1), hull.at(-1).from) >= 0) hull.pop();
    const top = hull.at(-1);
    hull.push({ ...vector, from: top ? gains(top, 0) / (gains(top, 0) - gains(top, 1)) : 0 });
  }
  return hull.map((piece, i) => ({ ...piece, to: hull[i + 1]?.from ?? 1 }));
}

/** @type {(pieces: Region[]) => Region[]} */
function merged(pieces) {
  const regions = [];
  for (const { from, to, action } of pieces.filter((piece) => piece.to - piece.from > NARROWEST)) {
    if (regions.at(-1)?.action === action) regions.at(-1).to = to;
    else regions.push({ from, to, action });
  }
  return regions;
}
