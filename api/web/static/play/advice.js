// What each agent would do now, and what each action is worth.

import { actionLabel, actionName, colourOf } from "../lib/actions.js";
import { h } from "../lib/dom.js";
import { count, interval, number, showsRange } from "../lib/format.js";
import { agents, defaultAgents } from "../lib/openapi.js";
import { singly } from "../lib/tasks.js";
import { bar, button, note } from "../lib/widgets.js";
import { keyCap } from "./controls.js";

/** @typedef {import("../lib/problem.js").Env} Env */
/** @typedef {Record<string, any>} Decision A reply of POST /v1/decide. */

const MOST_ACTIONS = 20;

/** @type {(env: Env, names: string[], decision: Decision | null, follow: (agent: number) => unknown) => HTMLElement[]} An agent with no answer keeps its place. */
export function agentChoices(env, names, decision, follow) {
  return names.map((name, i) => {
    const [kind, ...options] = name.split(":");
    const usual = defaultAgents().includes(name);
    const answer = decision?.agents[i];
    const id = usual ? name : "other";
    return h("li", { id: `agent-${id}` },
      h("strong", {}, kind, options.length > 0 && "*"),
      button([answer ? actionLabel(env, answer.index) : "–", keyCap(usual && name[0].toUpperCase())], singly(() => follow(i)),
        { id: `follow-${id}`, class: "small", "aria-label": `Do as ${name} would: ${answer?.action ?? "nothing"}`, "aria-disabled": !answer }),
      h("small", { class: "help" }, options.join(", ").replace("assume.", "assumes ") || agents().find((agent) => agent.name === kind)?.help),
      answer && verdict(decision.actions[answer.index].best, answer.loss, answer.loss_upper));
  });
}

/** @type {(best: boolean, least: number | null, most: number | null) => HTMLElement} Only a proved loss is marked as one. */
function verdict(best, least, most) {
  if (best) return h("small", { class: "verdict" }, "gives up nothing");
  if (least === 0) return h("small", { class: "verdict" }, most > 0 ? [h("span", { class: "help" }, "may be best; "), `at most ${number(most)} behind`] : "may be best");
  return h("small", { class: "verdict loss" }, `gives up ${least == null ? "without limit" : interval({ lower: least, upper: most })}`);
}

/** @type {(env: Env, decision: Decision) => import("../lib/dom.js").Child} */
export function actionValues(env, { actions, value: highest, converged, remaining }) {
  const offered = actions.filter(({ value, upper }) => value != null || upper != null);
  const shown = offered.length > MOST_ACTIONS ? offered.toSorted((a, b) => (b.value ?? -Infinity) - (a.value ?? -Infinity)).slice(0, MOST_ACTIONS) : offered;
  const least = Math.min(...shown.map(({ value }) => value ?? Infinity));
  return [
    h("table", { id: "values", class: "values" }, h("tbody", {}, shown.map((action) => h("tr", { class: action.best && "best" },
      h("th", { scope: "row" }, h("span", {}, actionName(env, action.index))),
      h("td", { class: "grow" }, action.value != null && bar(action.value, least, highest, colourOf(action.index))),
      h("td", { class: "numeric" }, interval(action)))))),
    note(
      `The expected return of acting so now and optimally afterwards${remaining ? `, with ${count(remaining, "step")} left` : ""}. `,
      !converged && shown.some(showsRange) && "Planning was cut short. Each range holds the true value, and its bar shows the best plan found. ",
      shown.length < offered.length && `Of ${count(offered.length, "action")}, these have the best plans found.`),
  ];
}
