// What each agent would do now, and what each action is worth.

import { actionLabel, actionName, colourOf } from "../lib/actions.js";
import { h } from "../lib/dom.js";
import { count, number } from "../lib/format.js";
import { bar, button, card, note } from "../lib/widgets.js";

/** @typedef {import("../lib/problem.js").Env} Env */

const MOST_ACTIONS = 20;

const reasoning = {
  belief: "plans over beliefs",
  qmdp: "expects to be told the state",
  mls: "trusts the likeliest state",
};

/** @type {(env: Env, decision: Record<string, any>, act: (action: number) => void) => HTMLElement[]} `decision` is a reply of POST /v1/decide. */
export function advice(env, decision, act) {
  const agents = decision.agents.map(({ agent, action, index, loss }) => h("li", { id: `agent-${agent}` },
    h("div", {}, h("strong", {}, agent), h("small", {}, reasoning[agent])),
    h("div", {},
      button([actionLabel(env, index), h("kbd", { "aria-hidden": "true" }, agent[0].toUpperCase())], () => act(index),
        { id: `follow-${agent}`, class: "small", "aria-label": `Do as ${agent} would: ${action}` }),
      decision.actions[index].best ? h("small", {}, decision.converged ? "gives up nothing" : "the best found") : h("small", { class: "loss" }, `gives up ${loss == null ? "without limit" : number(loss)}`))));
  return [card("What each agent would do", h("ul", { class: "agents" }, agents)), card("What each action is worth", values(env, decision))];
}

/** @type {(env: Env, decision: Record<string, any>) => import("../lib/dom.js").Child} */
function values(env, { actions, value: best, converged, remaining }) {
  const offered = actions.filter(({ value }) => value != null);
  const shown = offered.length > MOST_ACTIONS ? offered.toSorted((a, b) => b.value - a.value).slice(0, MOST_ACTIONS) : offered;
  const least = Math.min(...shown.map(({ value }) => value));
  return [
    h("table", { id: "values", class: "values" }, h("tbody", {}, shown.map((action) => h("tr", { class: action.best && "best" },
      h("th", { scope: "row" }, actionName(env, action.index)),
      h("td", { class: "grow" }, bar(action.value, least, best, colourOf(action.index))),
      h("td", { class: "numeric" }, number(action.value)))))),
    note(
      `The expected return of acting so now and ${converged ? "optimally" : "by the best plan found"} afterwards${remaining ? `, with ${count(remaining, "step")} left` : ""}. `,
      !converged && "Planning was cut short, so the true values may be higher. ",
      shown.length < offered.length && `These are the best of ${count(offered.length, "action")}.`),
  ];
}
