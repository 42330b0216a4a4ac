// One outside agent's run, which follows its training live.

import { address, go } from "../lib/address.js";
import { get, remove } from "../lib/api.js";
import { baselineTable, optimumFigure } from "../lib/baselines.js";
import { fill, h } from "../lib/dom.js";
import { count, moment, number, sentence } from "../lib/format.js";
import { serverPlot } from "../lib/plot.js";
import { keepFresh } from "../lib/tasks.js";
import { card, deleteButton, downloads, figures, heading, note, stack } from "../lib/widgets.js";

/** @type {(page: import("../lib/address.js").Page, name: string) => Promise<void>} */
export async function showRun(page, name) {
  const path = `v1/runs/${encodeURIComponent(name)}`;
  const load = () => get(`${path}?limit=0&points=20`, page.signal);
  const [title, failure, summary, baselines] = [heading(name, ""), h("div"), stack(), h("div")];
  const deleteIt = () => remove(path).then(() => go("compare"));
  page.root.append(
    h("div", { class: "row spread" }, h("a", { href: address("compare") }, "← All experiments and runs"), deleteButton(`the run ${name}`, failure, deleteIt)),
    title, failure);
  await load();

  const plot = serverPlot(() => `${path}?format=svg`, "The run's return and regret, by episode", page.signal);
  const file = (label, format, extension = format) => [label, `${path}?format=${format}`, `${name}.${extension}`];
  const files = [file("Episodes", "csv"), file("Curve", "curve-csv", "curve.csv"), file("SVG", "svg"), file("PNG", "png"), file("PDF", "pdf")];
  page.root.append(card("", summary, plot.element, downloads(files)), baselines);

  let drawn = "";
  keepFresh(failure, page.signal, async () => {
    const run = await load();
    if (drawn === JSON.stringify(run)) return;
    drawn = JSON.stringify(run);
    fill(title.lastChild, `A run on ${run.title}`,
      run.group && [", in the group ", h("a", { id: "group", href: address("compare", { group: run.group }) }, run.group)],
      `, last heard from ${moment(run.updated)}. This page follows it as it trains.`);
    fill(baselines, run.baseline && card("Baselines", baselineTable(run.kind, run.baseline)));
    fill(summary, totals(run));
    if (run.totals.episodes > 0) await plot.redraw();
  });
}

/** @type {(run: Record<string, any>) => import("../lib/dom.js").Child} */
function totals({ totals: all, curve, baseline, kind, no_regret: noRegret, saw_state: sawState }) {
  const latest = curve?.findLast((point) => point.averaged > 0);
  return [
    figures([
      ["Episodes", count(all.episodes), "episodes"],
      ["Steps", count(all.steps)],
      baseline && [...optimumFigure(baseline.optimal), "optimum"],
      ["Mean regret", number(all.regret), "regret"],
      latest && [latest.averaged === 1 ? "Regret of the latest episode" : `Mean regret of the latest ${count(latest.averaged)}`, number(latest.regret)],
    ]),
    all.episodes === 0 && note("No episode has ended yet."),
    all.averaged < all.episodes && note(`The means cover ${count(all.averaged)} of ${count(all.episodes, "episode")}. Those that started near an unfinished one are left out, since the short ones end first.`),
    noRegret && note(sentence(noRegret)),
    all.abandoned > 0 && !noRegret && note(`${count(all.abandoned)} abandoned. Counting the most that they could still have lost, mean regret is at most ${number(all.regret_upper)}.`),
    kind === "pomdp" && sawState && note("This agent was shown the true state, so it can beat the optimum."),
  ];
}
