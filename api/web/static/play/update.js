// One update of the belief: on a map, by variable, and stage by stage.

import { actionName } from "../lib/actions.js";
import { breakable, h } from "../lib/dom.js";
import { chance, count, percent } from "../lib/format.js";
import { bar, note } from "../lib/widgets.js";
import { worldMaps } from "./world.js";

/** @typedef {Record<string, any>} Summary A reply of POST /v1/belief/likeliest. */
/** @typedef {{title: string, hint: string, of: (probs: Record<string, number>) => number}} Stage */
/** @typedef {import("./episode.js").Episode} Episode */
/** @typedef {import("../lib/dom.js").Child} Child */

const LARGEST_PICTURE = 1200;
const LONGEST_HINTED_NAME = 20;
const ROUNDING_ERROR = 1e-9;

/** @type {(summary: Summary, stage: string) => number} */
const total = ({ states, others }, stage) => states.reduce((sum, state) => sum + state[stage], others[stage]);

/** @type {(summary: Summary) => boolean} Whether the last action might have ended the episode, and might not. */
const mightHaveEnded = (summary) => total(summary, "ending") > 0 && total(summary, "predicted") > 0;

/** @type {(summary: Summary, episode: Episode) => Stage[]} */
function stagesOf(summary, { env, steps, last }) {
  if (steps.length === 0) return [{ title: "At the start", hint: "the initial belief", of: ({ belief }) => belief }];
  const outcome = mightHaveEnded(summary) ? ` and ${last.terminated ? "end" : "go on"}` : "";
  return [
    { title: "Before", hint: "the last belief", of: ({ before }) => before },
    { title: "Predict", hint: `after ${actionName(env, last.action)}`, of: ({ predicted, ending }) => predicted + ending },
    { title: "Weight", hint: `× chance to see ${last.name.length > LONGEST_HINTED_NAME ? "that" : last.name}${outcome}`, of: ({ weighted }) => weighted },
    { title: "Normalise", hint: `÷ ${chance(summary.evidence)}`, of: ({ belief }) => belief },
  ];
}

/** @type {(summary: Summary, episode: Episode) => Child} */
export function beliefUpdate(summary, episode) {
  const { env, state, last } = episode;
  const { map, states, possible } = summary;
  const stages = stagesOf(summary, episode);
  const hidden = env.kind === "pomdp";
  const mapShowsState = map && !(hidden && map.pieces);
  return [
    map && worldMaps(map, stages, episode),
    !mapShowsState && state?.picture?.length < LARGEST_PICTURE &&
      h("figure", {}, hidden && h("figcaption", { class: "note" }, "The true state"), h("pre", { class: "picture" }, state.picture)),
    summary.variables?.length > 1 && variables(summary.variables.filter(({ name }) => !(map && ["row", "column"].includes(name)))),
    summary.restarted && h("p", { id: "restarted", class: "callout" },
      `Taking ${actionName(env, last.action)} restarted the problem: the state was drawn afresh, and the episode goes on.`),
    (hidden || summary.evidence < 1 || !map) && bars(summary, stages, hidden ? state : null),
    possible > states.length && note(`These are the likeliest of ${count(possible)} possible states.`),
    mightHaveEnded(summary) && note(`That action had a ${percent(total(summary, "ending"))} chance of ending the episode. `,
      `Predict counts every outcome, and Weight drops those in which the episode ${last.terminated ? "goes on" : "ends"}.`),
    !hidden && note("Here the observation is the state itself, so each step ends in certainty."),
  ];
}

/** @type {(variables: {name: string, values: {index: number, name: string, prob: number}[]}[]) => Child} */
function variables(all) {
  const line = ({ name, prob }) => h("dd", {}, h("span", {}, name), prob < 1 - ROUNDING_ERROR && [bar(prob, 0, 1), h("span", { class: "numeric" }, prob < 0.001 ? "<0.1%" : percent(prob))]);
  const entry = ({ name, values }) => {
    const rest = values.reduce((left, { prob }) => left - prob, 1);
    return h("div", {}, h("dt", {}, name), values.map(line), rest > ROUNDING_ERROR && line({ name: "others", prob: rest }));
  };
  return all.length > 0 && h("dl", { id: "variables", class: "variables" }, all.filter(({ values }) => values.length > 0).map(entry));
}

/** @type {(summary: Summary, stages: Stage[], truth: Record<string, any> | null) => HTMLElement} */
function bars({ states, others }, stages, truth) {
  const largest = Math.max(...states.flatMap((state) => stages.map((stage) => stage.of(state))));
  const most = largest < 0.1 ? 2 * largest : 1; // a thin belief is magnified
  const line = (name, probs, drawn) => h("tr", {},
    h("th", { scope: "row" }, name),
    stages.map((stage) => h("td", {}, h("span", {}, chance(stage.of(probs))), drawn && bar(stage.of(probs), 0, most))));
  return h("table", { id: "belief", class: "stages" },
    h("thead", {}, h("tr", {}, h("th", { scope: "col" }, "State"), stages.map(({ title, hint }) => h("th", { scope: "col" }, h("strong", {}, title), h("small", {}, breakable(hint)))))),
    h("tbody", {},
      states.map((state) => line([breakable(state.name), state.state === truth?.state && h("span", { title: "The true state" }, " ◆")], state, true)),
      stages.some((stage) => stage.of(others) > 0) && line("all others", others, false)));
}
