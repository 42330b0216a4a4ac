// Belief lab: moves a two-state belief by hand, over its value function.

import { about } from "../lib/about.js";
import { problemSettings, remember } from "../lib/address.js";
import { post } from "../lib/api.js";
import { byId, fill, h } from "../lib/dom.js";
import { count, nameOf, number } from "../lib/format.js";
import { openProblem } from "../lib/problem.js";
import { failureNote, inTurn, latest } from "../lib/tasks.js";
import { button, card, field, figures, form, heading, note, row, stack, waiting } from "../lib/widgets.js";
import { pathChart } from "./charts.js";
import { chanceOf, loadMoves } from "./dynamics.js";
import { limitAhead } from "./limit.js";
import { loadPlans } from "./plans.js";
import { moveButtons, readSteps, writeSteps } from "./steps.js";
import { valueFunction } from "./values.js";

const NARROWEST_CHART = 200;

/** @type {(page: import("../lib/address.js").Page) => Promise<void>} */
export async function showBeliefLab(page) {
  page.root.append(heading("Belief lab", "With two states, a belief is a point on a line. Choose what the agent does and sees, and watch the point move."));
  const opened = await openProblem(page, { byDefault: "two-state", fits: (env) => env.states === 2, omit: ["horizon"], keep: ["from", "steps"], drawsVectors: true });
  if (!opened) return;
  const { problem, env, checkModel } = opened;
  if (env.states !== 2) return page.root.append(failureNote({ message: `this lab needs a model with two states, and ${env.name} has ${count(env.states)}` }));
  const moves = await loadMoves(problem, page.signal);

  const [failure, readout, buttons, path, values] = [h("div"), stack(), stack(), stack(), stack()];
  const asked = Number.parseFloat(page.query.get("from"));
  let shown = { from: asked >= 0 && asked <= 1 ? asked : env.start[1], steps: [], beliefs: [] };
  let plans = null;

  const enqueue = inTurn(failure);
  const show = async ({ from, steps }) => {
    await checkModel();
    const history = steps.map(({ action, observation }) => ({ action, observation }));
    const reply = await post("v1/belief", { ...problem, start_at: undefined, start: [1 - from, from], steps: history }, page.signal);
    shown = { from, steps, beliefs: [reply.start, ...reply.beliefs] };
    save();
    draw();
  };
  const save = () => remember(page, { ...problemSettings(problem), from: shown.from !== env.start[1] && shown.from, steps: writeSteps(shown.steps) });
  const solve = latest(values, async (isStale) => {
    plans = null;
    fill(values, waiting("Solving…"));
    await checkModel();
    const solved = await loadPlans(problem, env, page.signal);
    if (isStale()) return;
    plans = solved;
    draw();
  });
  const setHorizon = (horizon) => {
    [problem.horizon, env.horizon] = [horizon || "none", horizon];
    byId("supplied")?.remove();
    save();
    solve();
  };
  const change = (changes) => enqueue(() => show({ ...shown, ...changes(shown) }));
  const take = (move, times) => change(({ steps, beliefs }) =>
    chanceOf(beliefs.at(-1), move) > 0 ? { steps: [...steps, ...Array(times).fill(move)] } : {});

  const slider = h("input", { id: "from", type: "range", min: 0, max: 1, step: 0.01, value: shown.from });
  slider.addEventListener("change", () => change(() => ({ from: Number(slider.value), steps: [] })));

  function draw() {
    const { steps, beliefs } = shown;
    const [belief, last] = [beliefs.at(-1), steps.at(-1)];
    const frame = { width: Math.max(path.clientWidth, NARROWEST_CHART), env, belief: belief[1] };
    const limit = limitAhead(env, moves, steps, beliefs);
    fill(readout, figures([[`Chance of state ${nameOf(env.state_names, 1)}`, number(belief[1]), "chance"], [limit.name, number(limit.at), "limit"]]));
    fill(buttons, moveButtons(env, moves, belief, (move) => take(move, 1)), row(
      button("Repeat 10 times", () => last && take(last, 10), { id: "repeat", class: "small", "aria-disabled": !last }),
      button("Undo", () => change((now) => ({ steps: now.steps.slice(0, -1) })), { id: "undo", class: "small quiet" }),
      button("Clear", () => change(() => ({ steps: [] })), { id: "clear", class: "small quiet" })));
    fill(path, pathChart(frame, beliefs.map((b) => b[1]), steps.map(({ action }) => action), limit.at, limit.name),
      note(h("span", { id: "steps" }, count(steps.length, "step")), " so far. ", limit.story));
    if (plans) fill(values, valueFunction(frame, plans));
  }

  readout.ariaLive = "polite";
  page.root.append(about(env), h("div", { class: "columns lab" },
    card("Act, then observe", readout, buttons, failure, field("Start again from another belief", slider)),
    stack(card("The belief's path", path), card("What each belief is worth", horizonForm(env, setHorizon), values))));
  await show(shown);
  await change(() => ({ steps: readSteps(page.query.get("steps"), moves) }));
  window.addEventListener("resize", draw, { signal: page.signal });
  solve();
}

/** @type {(env: import("../lib/problem.js").Env, set: (horizon: number) => void) => HTMLElement} A horizon of 0 is none. */
function horizonForm({ horizon, discount }, set) {
  const input = h("input", { id: "horizon", name: "horizon", type: "number", min: 1, value: horizon, placeholder: "none", required: discount === 1, onchange: () => input.form.requestSubmit() });
  return form({ class: "row horizon" }, (data) => set(Number(data.get("horizon"))), h("label", { for: "horizon" }, "Horizon"), input, note(`steps to go, at discount ${discount}`));
}
