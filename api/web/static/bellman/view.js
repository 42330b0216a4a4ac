// Bellman lab: steps through value iteration or policy iteration.

import { about } from "../lib/about.js";
import { problemSettings, remember } from "../lib/address.js";
import { post } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { count } from "../lib/format.js";
import { allowedTime, planners } from "../lib/openapi.js";
import { openProblem } from "../lib/problem.js";
import { finePrecision } from "../lib/precision.js";
import { latest, showFailure } from "../lib/tasks.js";
import { button, card, choice, field, form, heading, note, row, stack, waiting } from "../lib/widgets.js";
import { backup } from "./backup.js";
import { framesOf } from "./frames.js";
import { stepper } from "./stepper.js";
import { utilities } from "./utilities.js";

/** @type {() => string[]} The planners of MDPs alone, which are those that keep a trace. */
const tracedPlanners = () => planners().filter(({ applies_to: kinds }) => !kinds.includes("pomdp")).map(({ name }) => name);

/** @type {(page: import("../lib/address.js").Page) => Promise<void>} */
export async function showBellmanLab(page) {
  page.root.append(heading("Bellman lab", "A state is worth its best action, and an action is worth the average of its outcomes. Watch that one rule spread."));
  const opened = await openProblem(page, { byDefault: "grid", fits: (env) => env.kind === "mdp", omit: ["discount", "horizon"], keep: ["planner", "state", "step"] });
  if (!opened) return;
  const { problem, env, checkModel } = opened;
  const byRounds = () => asked.planner === "policy-iteration";
  const asked = { planner: page.query.get("planner") ?? tracedPlanners()[0], discount: Math.min(env.discount, highestDiscount(env)), state: page.query.get("state") || undefined };
  const [failure, picture, rows] = [h("div"), stack(waiting("Solving…")), stack()];
  let shown = null;

  const steps = stepper(Number.parseInt(page.query.get("step"), 10), page.signal, draw, save);
  const load = latest(failure, async (isStale) => {
    if (shown) await checkModel();
    const request = { ...problem, ...asked, horizon: "none", precision: finePrecision(env), timeout: allowedTime(10) };
    const trace = await post("v1/trace", request, page.signal).catch((error) => {
      asked.state = shown?.trace.state.name;
      throw error;
    });
    if (isStale()) return;
    shown = { trace, env, discount: request.discount, precision: request.precision, byRounds: byRounds(), frames: framesOf(trace, byRounds()) };
    steps.setTitles(shown.frames.map(({ title }) => title), byRounds() ? 1 : 0);
    save();
  });
  const ask = (changes) => {
    Object.assign(asked, changes);
    load().then(() => showFailure(failure));
  };

  function save() {
    remember(page, { ...problemSettings(problem), ...asked, step: steps.chosen() });
  }

  /** @param {number} index */
  function draw(index) {
    const { trace, frames } = shown;
    fill(picture, utilities(shown, frames[index], (state) => ask({ state })),
      trace.trace_truncated && note(`Only the first ${count(trace.trace.length, shown.byRounds ? "round" : "sweep")} are kept. The last frame is where planning ended.`));
    fill(rows, backup(shown, frames[index]));
  }

  const plannerChoices = tracedPlanners().map((value) =>
    choice(value[0].toUpperCase() + value.slice(1).replaceAll("-", " "), { id: value, type: "radio", name: "planner", checked: value === asked.planner, onchange: () => ask({ planner: value }) }));
  const finder = form({ class: "row bottom" }, (data) => ask({ state: data.get("state") }),
    field("Go to a state", h("input", { id: "find", name: "state", required: true, placeholder: "name or index", autocapitalize: "off" })),
    button("Go", null, { type: "submit" }));
  page.root.append(
    about(env),
    card("", h("div", { class: "toolbar" }, row(plannerChoices), discountSlider(asked.discount, highestDiscount(env), (discount) => ask({ discount })), steps.element), failure,
      env.discount > highestDiscount(env) && h("p", { id: "capped", class: "callout" },
        `The model's discount is 1. The lab has no horizon, and these episodes never end, so it uses at most ${highestDiscount(env)}.`)),
    h("div", { class: "columns halves traced" }, card("Utilities and policy", picture, finder), card("", rows)),
    note(env.kind === "pomdp" && "This is a POMDP, solved here as if its state were seen. ",
      "The lab plans with no horizon. Sweep k of value iteration is also the optimum with k steps to go, at the discount above."));
  if (env.state_names && !env.state_names.includes(asked.state) && !(Number(asked.state) < env.states)) asked.state = undefined; // other options may have removed it
  await load();
  if (!shown) fill(picture);
}

/** @type {(env: import("../lib/problem.js").Env) => number} At 1, rewards that never end have no sum. */
const highestDiscount = ({ discount, terminates }) => (terminates ? 1 : Math.max(discount < 1 ? discount : 0, 0.99));

/** @type {(discount: number, max: number, onInput: (discount: number) => void) => HTMLElement} */
function discountSlider(discount, max, onInput) {
  const shown = h("output", {}, discount);
  const oninput = ({ target }) => {
    shown.value = target.value;
    onInput(Number(target.value));
  };
  return h("div", { class: "field" }, h("span", {}, h("label", { for: "discount" }, "Discount "), shown),
    h("input", { id: "discount", type: "range", min: 0, max, step: 0.01, value: discount, oninput }));
}
