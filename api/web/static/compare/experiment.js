// One experiment: its progress, and then its plots, tables and downloads.

import { address, go, remember } from "../lib/address.js";
import { ApiError, events, post, remove, Unreachable } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { count, moment } from "../lib/format.js";
import { serverPlot } from "../lib/plot.js";
import { attempt, failureNote, load, singly } from "../lib/tasks.js";
import { button, card, choice, deleteButton, disclosure, downloads, heading, row, stack } from "../lib/widgets.js";
import { resultTables } from "./result.js";

/** @typedef {Record<string, any>} Experiment A reply of GET /v1/experiments/{id}. */

const MOST_OPEN = 6;

/** @type {(page: import("../lib/address.js").Page, id: string) => Promise<void>} */
export async function showExperiment(page, id) {
  const path = `v1/experiments/${encodeURIComponent(id)}`;
  const [title, failure, body] = [h("div", {}, heading("Experiment", "")), h("div"), stack()];
  const deleteIt = () => remove(path).then(() => go("compare"));
  page.root.append(
    h("div", { class: "row spread" }, h("a", { href: address("compare") }, "← All experiments and runs"), deleteButton("this experiment", failure, deleteIt)),
    title, failure, body);

  const [meter, words] = [h("progress", { "aria-label": "Progress" }), h("p", { role: "status" })];
  const running = card("", words, meter, row(button("Cancel", singly(() => attempt(failure, () => post(`${path}/cancel`, {}))), { id: "cancel" })));
  load(body, async () => {
    for await (const experiment of updates(path, page.signal)) {
      const { name, status, created, progress, results, error } = experiment;
      fill(title, heading(name || "Experiment", [`Started ${moment(created)}: `, h("span", { id: "status" }, status), "."]));
      if (results) fill(body, report(page, path, experiment));
      else if (error || status === "cancelled") fill(body, failureNote(error ?? { message: "the experiment was cancelled" }));
      else {
        if (!running.isConnected) fill(body, running);
        if (progress.episodes_done > 0) meter.value = progress.episodes_done / progress.episodes;
        if (status === "queued") fill(words, "Waiting for a free worker.");
        else fill(words, `${progress.cases_solved} of ${count(progress.cases, "problem")} solved, ${count(progress.episodes_done)} of ${count(progress.episodes, "episode")} played.`, progress.activity ? ` Now ${progress.activity}.` : "");
      }
    }
  });
}

/** @type {(path: string, signal: AbortSignal) => AsyncGenerator<Experiment>} */
async function* updates(path, signal) {
  for await (const { name, data } of events(`${path}/events`, signal)) {
    if (name === "failure" && data.status !== 503) throw new ApiError(data);
    if (name !== "failure") yield data;
    if (name === "end") return;
  }
  throw new Unreachable(); // the stream closed early: the server is stopping, or has lost its database
}

/** @type {(page: import("../lib/address.js").Page, path: string, experiment: Experiment) => import("../lib/dom.js").Child} */
function report(page, path, { id, results }) {
  const { signal } = page;
  const isSweep = results.some((result) => result.case.swept);
  let kind = page.query.get("plot") ?? (isSweep ? "regret" : "means");
  const plot = serverPlot(() => `${path}/report?format=svg&plot=${kind}`, "A plot of the tables that follow", signal);
  const file = (label, format, query = "") => [label, `${path}/report?format=${format}${query}`, `experiment-${id.slice(-8)}.${format}`];
  const files = stack();
  const show = (chosen) => {
    kind = chosen;
    plot.redraw();
    fill(files, downloads([
      file("CSV", "csv"), file("JSON", "json"), file("Markdown", "md"), file("LaTeX", "tex"),
      ...["svg", "png", "pdf"].map((format) => file(format.toUpperCase(), format, `&plot=${kind}`)),
      ["Every episode", `${path}/episodes`, `episodes-${id.slice(-8)}.csv`],
    ]));
  };
  show(kind);
  const pick = (chosen) => {
    remember(page, { experiment: id, plot: chosen });
    show(chosen);
  };
  const kinds = [["means", "Returns"], ["regret", "Regret"], ["time", "Regret by decision time"]].map(([value, label]) =>
    choice(label, { type: "radio", name: "plot", value, checked: value === kind, onchange: () => pick(value) }));
  return [
    card("", row(kinds), plot.element, files),
    results.length <= MOST_OPEN
      ? results.map((result) => card(result.title, resultTables(result, signal)))
      : card("Each problem", h("div", {}, results.map((result, i) =>
        disclosure(h("strong", {}, result.title), () => resultTables(result, signal), { class: "problem", open: i === 0 })))),
  ];
}
