// The tables of one problem in an experiment.

import { optimumFigure, solvedBaselines } from "../lib/baselines.js";
import { h } from "../lib/dom.js";
import { between, count, interval, number, objective, percent, plain } from "../lib/format.js";
import { disclosure, figures, note, table } from "../lib/widgets.js";

/** @typedef {Record<string, any>} Result One of an experiment's results. */

const DECISIONS_PER_AGENT = 3;
const STATES_PER_BELIEF = 3;
const LEAST_LOSS = 5e-5;

/** @type {[title: string, cell: (agent: Record<string, any>) => string | undefined][]} A column that no agent has is left out. */
const COLUMNS = [
  ["Mean return", ({ mean }) => number(mean)],
  ["95% interval", ({ method, ci95 }) => (method === "exact" ? "exact" : between(ci95))],
  ["Regret", ({ regret }) => regret && interval(regret)],
  ["Terminated", ({ terminated }) => percent(terminated)],
  ["Steps", ({ mean_steps: steps }) => number(steps, 1)],
  ["Reached goal", ({ goal }) => goal && percent(goal.reached)],
  ["Median steps", ({ goal }) => goal && String(goal.median_steps ?? (goal.failed > 0.5 ? "never" : `>${goal.max_steps}`))],
  ["Decision time", ({ decision_seconds: seconds }) => seconds && duration(seconds)],
];

/** @type {(seconds: number) => string} Two digits, since the next run would change any more. */
function duration(seconds) {
  const rounded = Number(seconds.toPrecision(2));
  const [size, unit] = [[1, "s"], [1e-3, "ms"], [1e-6, "µs"]].find(([least]) => rounded >= least) ?? [1e-9, "ns"];
  return `${plain(rounded / size)} ${unit}`;
}

/** @type {(result: Result, signal: AbortSignal) => import("../lib/dom.js").Child} */
export function resultTables(result, signal) {
  const columns = COLUMNS.filter(([, cell]) => result.agents.some(cell));
  const agents = result.agents.map((agent) => [h("strong", {}, agent.agent), ...columns.map(([, cell]) => cell(agent) || "–")]);
  const pairs = () => table("lrr", ["Pair", "Difference", "95% interval"],
    result.pairs.map(({ a, b, difference, ci95 }) => [`${a} − ${b}`, number(difference), between(ci95)]));
  return [
    note(`${result.kind.toUpperCase()}, ${objective(result)}, ${count(result.episodes, "episode")}. `, !result.repeatable && "The clock cut planning short, so another run may differ."),
    figures([
      optimumFigure(result.baseline),
      result.kind === "pomdp" && ["Seeing the state", interval(result.fully_observed)],
      result.kind === "pomdp" && ["Value of information", interval(result.value_of_information)],
    ]),
    table(`l${"r".repeat(columns.length)}`, ["Agent", ...columns.map(([title]) => title)], agents, { class: "means" }),
    result.agents.flatMap(notesOn),
    costliest(result),
    result.pairs?.length > 0 && disclosure("Differences on the same episodes", pairs),
    result.kind === "pomdp" && disclosure("The memoryless baseline, and the others", () => solvedBaselines(result.case.problem, result.model_hash, signal), { class: "more-baselines" }),
  ];
}

/** @type {(agent: Record<string, any>) => Record<string, any>[]} */
const decisionsOf = ({ costly_decisions: decisions, regret }) =>
  (decisions ?? []).filter(({ loss }) => loss >= LEAST_LOSS || regret?.lower > 0).slice(0, DECISIONS_PER_AGENT);

/** @type {(result: Record<string, any>) => HTMLElement[]} */
function notesOn(result) {
  const { agent, regret, cut_off: cutOff, notes = [] } = result;
  return [
    !regret && `${percent(cutOff)} of its episodes were cut off before they ended, so its regret is unknown`,
    regret?.lower >= LEAST_LOSS && decisionsOf(result).length === 0 && "it falls short of the optimum, but no one decision could be proved to be the cause",
    ...notes,
  ].filter(Boolean).map((text) => note(`${agent}: ${text}.`));
}

/** @type {(result: Result) => import("../lib/dom.js").Child} */
function costliest({ agents, kind, horizon }) {
  const rows = agents.flatMap((result) =>
    decisionsOf(result).map((decision) => [
      h("strong", {}, result.agent), beliefAndStepsLeft(decision), decision.action, decision.best_action || decision.better_action,
      number(decision.loss), plain(decision.frequency), percent(decision.share),
    ]));
  return rows.length > 0 && [
    h("h3", {}, "Costliest decisions"),
    table("llllrrr", ["Agent", kind === "mdp" ? "In state" : "True belief", "It chose", "Better", "By at least", "Times an episode", "Of its regret"], rows, { class: "decisions" }),
    (kind === "pomdp" || horizon) && note(kind === "pomdp" && "The true belief follows the world's model, whatever the agent assumes or forgets. ",
      horizon && "The loss is that of the decision shown. The last two columns also count the same decision with other steps left."),
  ];
}

/** @type {(decision: {belief: {state: string, prob: number}[], remaining?: number}) => string} */
function beliefAndStepsLeft({ belief, remaining }) {
  const states = belief.slice(0, STATES_PER_BELIEF).map(({ state, prob }) => (prob === 1 ? state : `${state} (${percent(prob)})`));
  return [...states, belief.length > STATES_PER_BELIEF && "…", remaining && `${count(remaining, "step")} left`].filter(Boolean).join(", ");
}
