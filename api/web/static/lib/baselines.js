// The table of what can be earned in a problem.

import { envPath } from "./address.js";
import { get, post } from "./api.js";
import { fill, h } from "./dom.js";
import { interval, showsRange } from "./format.js";
import { allowedTime } from "./openapi.js";
import { load } from "./tasks.js";
import { note, stack, table, waiting } from "./widgets.js";

/** @typedef {Record<string, any>} Baseline A reply of POST /v1/baseline. */

/** @type {(bounds: {lower: number | null, upper: number | null}) => [label: string, value: string]} */
export const optimumFigure = (bounds) => [showsRange(bounds) ? "The optimum lies in" : "Optimum", interval(bounds)];

/** @type {(kind: string, baseline: Baseline) => import("./dom.js").Child} */
export function baselineTable(kind, baseline) {
  const { optimal, optimal_seeing_rewards: seeingRewards, memoryless, random_bounds: random } = baseline;
  const optimum = h("strong", {}, "The optimum");
  const rows = kind === "mdp" ? [[optimum, interval(optimal)]] : [
    ["The best that sees the state", interval(baseline.fully_observed_bounds)],
    ["The best that also learns from its rewards", interval(seeingRewards)],
    [[optimum, ": the best that plans on observations"], interval(optimal)],
    memoryless && ["Memoryless: the best that acts on its latest observation alone", memoryless.converged && memoryless.lower === null ? "no finite value" : interval(memoryless)],
  ];
  rows.push(["One that acts at random", random ? interval(random) : "no finite value"]);
  return [
    table("lr", ["Agent", "Expected return"], rows.filter(Boolean), { class: "baselines" }),
    [optimal, seeingRewards, memoryless].some((best) => best?.converged === false && showsRange(best)) &&
      note("Planning stopped at its limit, so a best value is known only to lie in its interval."),
  ];
}

/** @type {(problem: import("./address.js").Problem, hash: string, signal: AbortSignal) => HTMLElement} It solves the problem, if its model still has that hash. */
export function solvedBaselines(problem, hash, signal) {
  const place = stack();
  load(place, async () => {
    fill(place, waiting("Solving…"));
    const env = await get(envPath(problem), signal);
    if (env.hash !== hash) throw new Error(`the model ${problem.env} has been replaced since then`);
    fill(place, baselineTable(env.kind, await post("v1/baseline", { ...problem, timeout: allowedTime(5) }, signal)));
  });
  return place;
}
