// Groups of runs side by side, with intervals over their seeds.

import { address, go } from "../lib/address.js";
import { post } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { between, count, number, plain, sentence } from "../lib/format.js";
import { serverPlot } from "../lib/plot.js";
import { button, card, choice, downloads, field, form, heading, note, row, table } from "../lib/widgets.js";

/** @typedef {Record<string, any>} Comparison A reply of POST /v1/compare-runs, or one of its problems. */

const SHARES = [["1", "whole runs"], ["0.5", "the last half"], ["0.1", "the last tenth"]];

/** @type {(groups: {group: string, runs: number}[], chosen: Set<string>) => HTMLElement} `chosen` keeps the ticks while the list is redrawn. */
export function groupPicker(groups, chosen) {
  const tick = (group) => ({ target }) => (target.checked ? chosen.add(group) : chosen.delete(group));
  const compare = (data) => go("compare", { group: data.has("group") ? data.getAll("group") : groups.map(({ group }) => group) });
  return form({ class: "stack" }, compare,
    h("div", { class: "choices" }, groups.map(({ group, runs }) =>
      choice([group, h("small", {}, count(runs, "run"))], { id: `group-${group}`, name: "group", value: group, checked: chosen.has(group), onchange: tick(group) }))),
    row(h("button", { id: "compare-groups", type: "submit" }, "Compare groups"), note("Those that are ticked, or else all.")));
}

/** @type {(page: import("../lib/address.js").Page) => Promise<void>} */
export async function showGroups(page) {
  const shown = { group: page.query.getAll("group"), by: page.query.get("by") ?? "episodes", last: page.query.get("last") ?? "1" };
  const request = { groups: shown.group, by: shown.by, last: Number(shown.last) };
  const setting = (name, options) => h("select", { id: name, onchange: ({ target }) => go("compare", { ...shown, [name]: target.value }) },
    options.map(([value, label = value]) => h("option", { value, selected: value === shown[name] }, label)));
  page.root.append(
    h("a", { href: address("compare") }, "← All experiments and runs"),
    heading(shown.group.join(", "), "Each run is one seed. Bands and whiskers are 95% intervals over the seeds."),
    h("div", { class: "row bottom" },
      field("Along", setting("by", [["episodes"], ["steps"]])), field("Returns and scores of", setting("last", SHARES)),
      button("Refresh", () => go("compare", shown), { id: "refresh" })));

  const comparison = await post("v1/compare-runs", { ...request, points: 1 }, page.signal);
  const path = (format) => `v1/compare-runs?format=${format}`;
  const plot = serverPlot(() => path("svg"), "Each group's cumulative regret and return, with their bands", page.signal, request);
  const files = [["CSV", "csv"], ["JSON", "json"], ["Markdown", "md"], ["SVG", "svg"], ["PNG", "png"], ["PDF", "pdf"]];
  plot.redraw();
  page.root.append(
    card("", plot.element, notes(comparison), downloads(files.map(([label, format]) => [label, path(format), `groups.${format}`, request]))),
    ...comparison.problems.map((problem) => card(problem.title, problemTables(problem, comparison.by))),
    ...(comparison.problems.length > 1 ? [card("Over all the problems", overallTables(comparison))] : []));
}

/** @type {(comparison: Comparison) => HTMLElement[]} */
const notes = (comparison) => (comparison.notes ?? []).map((text) => note(sentence(text)));

/** @type {(value: number | null, ends: (number | null)[]) => import("../lib/dom.js").Child} */
const estimate = (value, ends) => [number(value), ends.some((end) => end != null) && h("small", { class: "ends" }, between(ends))];

/** @type {(problem: Comparison, by: string) => import("../lib/dom.js").Child} */
function problemTables(problem, by) {
  const { groups, pairs } = problem;
  return [
    note(`After ${plain(groups[0][by])} ${by}, which every run has reached. A score is 0 for acting at random, and 1 for the optimum.`),
    table("llrrrr", ["Group", "Shown", "Runs", "Cumulative regret", "Discounted return", "Score"], groups.map((g) => [
      h("strong", {}, g.group), g.shown.join(", "), count(g.runs), estimate(g.cumulative_regret, g.ci95),
      estimate(g.discounted_return, g.discounted_return_ci95), estimate(g.score, g.score_ci95),
    ]), { class: "groups" }),
    pairs.length > 0 && table("lrr", ["Difference", "Cumulative regret", "Score"],
      pairs.map((pair) => [`${pair.a} − ${pair.b}`, estimate(pair.difference, pair.ci95), estimate(pair.score_difference, pair.score_ci95)]), { class: "pairs" }),
    notes(problem),
  ];
}

/** @type {(comparison: Comparison) => HTMLElement} */
const overallTables = ({ groups, pairs }) => table("lr", ["Group", "Interquartile mean of the scores"], [
  ...groups.map((g) => [h("strong", {}, g.group), estimate(g.iqm, g.iqm_ci95)]),
  ...pairs.map((pair) => [`${pair.a} − ${pair.b}`, estimate(pair.iqm_difference, pair.iqm_ci95)]),
]);
