// Compare: a new experiment, the past ones, and outside agents' runs.

import { address } from "../lib/address.js";
import { get } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { count, moment, number } from "../lib/format.js";
import { keepFresh } from "../lib/tasks.js";
import { button, card, heading, note, row, stack, table, tag } from "../lib/widgets.js";
import { showExperiment } from "./experiment.js";
import { experimentForm } from "./form.js";
import { groupPicker, showGroups } from "./groups.js";
import { showRun } from "./run.js";

const PAGE = 10;

/** @type {(page: import("../lib/address.js").Page) => Promise<void>} */
export async function showCompare(page) {
  if (page.query.get("experiment")) return showExperiment(page, page.query.get("experiment"));
  if (page.query.get("run")) return showRun(page, page.query.get("run"));
  if (page.query.has("group")) return showGroups(page);
  page.root.append(heading("Compare", "Play several agents on the same episodes, and find the decisions that cost them most."));
  const { envs } = await get("v1/envs", page.signal);
  const ticked = new Set();
  page.root.append(
    experimentForm(page, envs),
    h("div", { class: "columns halves" },
      card("Experiments", liveList("experiments", experimentTable, page.signal)),
      card("Runs of your own agents", liveList("runs", (reply) => runLists(reply, ticked), page.signal))));
}

/** @type {(name: string, draw: (reply: any) => import("../lib/dom.js").Child, signal: AbortSignal) => HTMLElement} A list route, a page at a time. */
function liveList(name, draw, signal) {
  const [failure, list] = [h("div"), h("div", { id: name, class: "stack" })];
  let [offset, drawn] = [0, ""];
  const turn = (label, by, possible) => possible && button(label, () => {
    offset += by;
    refresh().catch(() => {}); // the next refresh shows the failure
  }, { id: `${name}-${label}`, class: "small quiet" });

  async function refresh() {
    const reply = await get(`v1/${name}?limit=${PAGE}&offset=${offset}`, signal);
    if (drawn === JSON.stringify(reply)) return;
    drawn = JSON.stringify(reply);
    fill(list, draw(reply), row(turn("Newer", -PAGE, offset > 0), turn("Older", PAGE, offset + PAGE < reply.total)));
  }

  keepFresh(failure, signal, refresh);
  return stack(failure, list);
}

/** @type {(reply: {experiments?: Record<string, any>[]}) => HTMLElement} */
function experimentTable({ experiments }) {
  if (!experiments?.length) return note("None yet. Start one above.");
  return table("lll", ["Experiment", "Started", "Status"], experiments.map(({ id, name, created, status }) => [
    h("a", { id: `experiment-${id}`, href: address("compare", { experiment: id }) }, name || id.slice(-8)), moment(created), tag(status),
  ]));
}

/** @type {(reply: {runs: Record<string, any>[], groups?: any[]}, ticked: Set<string>) => import("../lib/dom.js").Child} */
function runLists({ runs, groups }, ticked) {
  if (runs.length === 0) return note("None yet. Name a run, as in ", h("code", {}, 'beliefgym.make("taxi", run="first")'), ", and its regret appears here as it trains.");
  return [
    groups && groupPicker(groups, ticked),
    table("llrr", ["Run", "Problem", "Episodes", "Mean regret"], runs.map(({ name, title, totals }) => [
      h("a", { id: `run-${name}`, href: address("compare", { run: name }) }, name), title, count(totals.episodes), number(totals.regret),
    ])),
  ];
}
