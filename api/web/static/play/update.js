// One update of the belief, stage by stage, as heat maps and as bars.

import { actionName } from "../lib/actions.js";
import { board, cellAt, windowText } from "../lib/board.js";
import { h } from "../lib/dom.js";
import { chance, count, percent } from "../lib/format.js";
import { bar, note } from "../lib/widgets.js";

/** @typedef {Record<string, any>} Summary A reply of POST /v1/belief/likeliest. */
/** @typedef {{key: string, title: string, hint: string}} Stage */
/** @typedef {import("./episode.js").Episode} Episode */

const LARGEST_PICTURE = 600;

/** @type {(summary: Summary, episode: Episode) => Stage[]} */
function stagesOf(summary, { env, steps }) {
  const step = steps.findLast(({ terminated }) => !terminated);
  if (!step) return [{ key: "belief", title: "At the start", hint: "the chance of each state" }];
  return [
    { key: "before", title: "Before", hint: "the last belief" },
    { key: "predicted", title: "Predict", hint: `after ${actionName(env, step.action)}` },
    { key: "weighted", title: "Weight", hint: `× chance to see ${step.name}` },
    { key: "belief", title: "Normalise", hint: `÷ ${chance(summary.evidence)}` },
  ];
}

/** @type {(stage: Stage) => import("../lib/dom.js").Child} */
const caption = ({ title, hint }) => [h("strong", {}, title), h("small", {}, hint)];

/** @type {(summary: Summary, episode: Episode) => import("../lib/dom.js").Child} */
export function beliefUpdate(summary, episode) {
  const { env, state, last } = episode;
  const stages = stagesOf(summary, episode);
  const truth = env.kind === "pomdp" && !last.terminated ? state : null;
  const mapOmitsSome = summary.map?.whole && env.states > summary.map.labels.filter((label) => label !== "#").length;
  return [
    last.terminated && note("This is how things stood before the last step, which ended the episode."),
    summary.map && heatMaps(summary.map, stages, truth),
    summary.map?.whole === false && note(`The map shows ${windowText(summary.map)}, around the likeliest state.`),
    mapOmitsSome && state?.picture?.length < LARGEST_PICTURE && h("figure", {}, h("figcaption", { class: "note" }, "The true state"), h("pre", { class: "picture" }, state.picture)),
    bars(summary, stages, truth),
    summary.possible > summary.states.length && note(`These are the likeliest of ${count(summary.possible)} possible states.`),
    env.kind === "mdp" && note("Here the observation is the state itself, so each step ends in certainty."),
  ];
}

/** @type {(map: Record<string, any>, stages: Stage[], truth: Record<string, any> | null) => HTMLElement} */
function heatMaps(map, stages, truth) {
  const most = Math.max(...map.cells.flatMap((cell) => stages.map(({ key }) => cell[key]))) || 1;
  const trueCell = cellAt(map, truth?.place);
  const heatMap = (stage) => board(map, (cell, label) => {
    const prob = map.cells[cell][stage.key];
    const marked = stage.key === "belief" && cell === trueCell;
    return h("div", { class: "cell", "--heat": Math.sqrt(prob / most), title: chance(prob) },
      label, marked && h("span", { class: "marker" }, "◆"), prob >= 0.005 && h("span", { class: "amount" }, percent(Math.round(prob * 100) / 100)));
  }, { role: "img", "aria-label": `${stage.title}: a heat map of the table that follows` });
  return h("div", { class: `heat-maps ${map.columns > 7 && map.rows < 7 ? "wide" : ""}` },
    stages.map((stage) => h("figure", {}, h("figcaption", {}, caption(stage)), heatMap(stage))));
}

/** @type {(summary: Summary, stages: Stage[], truth: Record<string, any> | null) => HTMLElement} */
function bars({ states, others, map }, stages, truth) {
  const largest = Math.max(...states.flatMap((state) => stages.map(({ key }) => state[key])));
  const most = largest < 0.1 ? 2 * largest : 1; // a thin belief is magnified
  const line = (name, probs, drawn) => h("tr", {},
    h("th", { scope: "row" }, name),
    stages.map(({ key }) => h("td", { class: key }, h("span", {}, chance(probs[key])), drawn && bar(probs[key], 0, most))));
  return h("table", { id: "belief", class: "stages" },
    h("thead", {}, h("tr", {}, h("th", { scope: "col" }, "State"), stages.map((stage) => h("th", { scope: "col" }, map ? h("strong", {}, stage.title) : caption(stage))))),
    h("tbody", {},
      states.map((state) => line([state.name, state.state === truth?.state && h("span", { title: "The true state" }, " ◆")], state, true)),
      stages.some(({ key }) => others[key] > 0) && line("all others", others, false)));
}
