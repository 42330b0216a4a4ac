// The Bellman equation at one state: a row for each action, and their maximum.

import { actionLabel, actionName } from "../lib/actions.js";
import { breakable, h } from "../lib/dom.js";
import { number, plain } from "../lib/format.js";
import { note } from "../lib/widgets.js";

/** @typedef {{name: string, prob: number, reward: number, utility: number, terminated?: boolean}} Term */
/** @typedef {{action: number, name: string, terms: Term[], next: number, value: number}} Row */

const ROUNDING = 1e-3; // of the precision

/** @type {(lab: import("./utilities.js").Lab, source: (number | null)[]) => Row[]} */
function rowsOf({ trace, env, discount }, source) {
  const termOf = ({ next, next_name: name, prob, reward, terminated }) => {
    const at = trace.states.findIndex(({ state }) => state === next);
    if (!terminated) return { name, prob, reward, utility: source[at] ?? -Infinity };
    // The API folds a terminal utility into the reward. Textbooks show the two apart.
    const utility = trace.states[at].utility ?? 0;
    return { name, prob, reward: Number((reward - discount * utility).toFixed(12)), utility, terminated };
  };
  return trace.state.actions.map(({ action, outcomes }) => {
    const terms = outcomes.map(termOf);
    const average = (of) => terms.reduce((sum, term) => sum + term.prob * of(term), 0);
    return { action, name: actionName(env, action), terms, next: average((term) => term.utility), value: average((term) => term.reward + discount * term.utility) };
  });
}

/** @type {(lab: import("./utilities.js").Lab, frame: import("./frames.js").Frame) => import("../lib/dom.js").Child} */
export function backup(lab, frame) {
  const { state, states } = lab.trace;
  const own = states.findIndex((candidate) => candidate.state === state.state);
  const title = h("h2", {}, "The working for ", breakable(state.name));
  if (state.terminal) return [title, h("p", {}, `The episode ends here, so there is nothing to choose. Its utility is ${number(frame.U[own])}.`)];
  if (!frame.source) return [title, h("p", {}, "Value iteration begins with every utility at zero, except those of terminal states. Step forward to make the first sweep.")];
  if (state.actions.length === 0) return [title, h("p", {}, `This state has too many outcomes to list. Its utility is ${number(frame.U[own])}.`)];

  const rows = rowsOf(lab, frame.source);
  const most = Math.max(...rows.map(({ value }) => value));
  const best = rows.filter(({ value }) => value >= most - lab.precision * (frame.final ? 2 : ROUNDING));
  return [
    title,
    note("Each outcome is its chance × (reward + discount × the next state's utility", frame.source === frame.U ? ")." : " one sweep earlier).",
      " Their sum is the action's average. Its next utility averages the utilities alone."),
    h("ul", { id: "backup", class: "backup" }, rows.map((row) => actionRow(lab, row, best.includes(row)))),
    h("p", { class: "maximum" }, h("span", {}, "Maximum, by ", best.map(({ name }) => name).join(" or ")), h("strong", { id: "maximum" }, number(most))),
    lab.byRounds && !frame.final && note(improvement(lab, frame.policy[own], best)),
    frame.final && best.length > 1 && note(tieStory(lab, frame.policy[own])),
  ];
}

/** @type {(lab: import("./utilities.js").Lab, row: Row, isBest: boolean) => HTMLElement} */
function actionRow({ env, discount }, { action, terms, next, value }, isBest) {
  return h("li", { class: isBest && "best" },
    actionLabel(env, action),
    h("ul", {}, terms.map((term) => h("li", {},
      `${plain(term.prob)} × (${plain(term.reward)} + ${discount} × ${number(term.utility)}) `, h("small", {}, `→ ${term.name}`), term.terminated && [" ", h("small", {}, "and the episode ends")]))),
    h("div", { class: "numeric" }, h("small", {}, "average "), h("strong", {}, number(value)), h("small", { class: "next" }, `next utility ${number(next)}`)));
}

/** @type {(lab: import("./utilities.js").Lab, taken: number) => string} */
function tieStory({ env, discount }, taken) {
  const why = discount === 1 ? " With no discount, a detour can be worth just as much, so ties go to an action that makes progress toward the end." : "";
  return `Of these equal actions, the solution takes ${actionName(env, taken)}.${why}`;
}

/** @type {(lab: import("./utilities.js").Lab, followed: number, best: Row[]) => string} */
function improvement({ env }, followed, best) {
  const evaluated = `These utilities are those of a policy that takes ${actionName(env, followed)} here.`;
  return best.some(({ action }) => action === followed) ? `${evaluated} No action beats it.` : `${evaluated} Taking ${best[0].name} is better, so the policy can be improved.`;
}
