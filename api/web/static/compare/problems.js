// The options and the sweep of each environment in a new experiment.

import { envPath, readProblem } from "../lib/address.js";
import { get } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { agents, problemOptions } from "../lib/openapi.js";
import { optionFields, readFields } from "../lib/options.js";
import { load } from "../lib/tasks.js";
import { disclosure, field, note, stack, waiting } from "../lib/widgets.js";

/** @typedef {Record<string, string>} Setup One environment's options as an address holds them, and `sweep.NAME` with its values. */

const SWEEP = "sweep.";

/** @type {(setup: Setup) => [name: string, values: string][]} */
const sweptIn = (setup) => Object.entries(setup).filter(([key]) => key.startsWith(SWEEP)).map(([key, values]) => [key.slice(SWEEP.length), values]);

/** @type {(env: string, setup: Setup) => import("../lib/address.js").Problem} */
const problemOf = (env, setup) => readProblem(new URLSearchParams({ ...setup, env }));

/** @type {(text: string) => object} A list, or a range such as "0 to 60 by 20". */
function readValues(text) {
  const range = /^\s*(\S+) +to +(\S+) +by +(\S+)\s*$/.exec(text)?.slice(1).map(Number);
  if (range?.every(Number.isFinite)) return { from: range[0], to: range[1], step: range[2] };
  return text.split(",").map((value) => value.trim()).filter(Boolean).map((value) => (Number.isFinite(Number(value)) ? Number(value) : value));
}

/** @type {(env: string, setup: Setup) => Record<string, any>} An entry of a request's `envs`. */
export const entryOf = (env, setup) =>
  ({ ...problemOf(env, setup), sweep: Object.fromEntries(sweptIn(setup).map(([name, text]) => [name, readValues(text)])) });

/** @type {(setup: Setup) => string} What has been entered, in a line. */
const setupText = (setup) => Object.entries(setup)
  .map(([key, text]) => (key.startsWith(SWEEP) ? `${key.slice(SWEEP.length)} over ${text}` : `${key.replace(/^p\./, "")}=${text.includes("\n") ? "…" : text}`))
  .join("; ");

/** @type {(name: string, setup: Setup, change: (setup: Setup) => void, signal: AbortSignal) => HTMLElement} */
export function setupPanel(name, setup, change, signal) {
  const summary = h("span");
  const summarise = (shown) => fill(summary, h("strong", {}, name), " ", h("small", {}, setupText(shown) || "options and sweep"));
  summarise(setup);
  return disclosure(summary, () => {
    const place = stack(waiting("Loading…"));
    load(place, async () => {
      const env = await get(envPath({ env: name }), signal);
      const options = optionFields(problemOf(name, setup), env);
      const given = sweptIn(setup);
      const sweeps = Array.from({ length: Math.max(given.length, 2) }, (_, i) => sweepFields(env, i, given[i]));
      disableInvalidSweeps(sweeps);
      place.addEventListener("input", () => {
        disableInvalidSweeps(sweeps);
        const swept = sweeps.filter(({ setting }) => setting.value).map(({ setting, values }) => [SWEEP + setting.value, values.value]);
        const changed = { ...readFields(options), ...Object.fromEntries(swept) };
        summarise(changed);
        change(changed);
      });
      fill(place, h("div", { class: "fields" }, sweeps.map(({ fields }) => fields)),
        note("Every combination of the swept values is run. Sweeping what the agents assume, or an option of theirs, changes every agent that has not set it."), options);
    });
    return place;
  }, { class: "setup", "data-env": name });
}

/** @type {(sweeps: {setting: HTMLSelectElement, values: HTMLInputElement}[]) => void} Values need a setting, and no setting is swept twice. */
function disableInvalidSweeps(sweeps) {
  const chosen = sweeps.map(({ setting }) => setting.value).filter(Boolean);
  for (const { setting, values } of sweeps) {
    values.disabled = !setting.value;
    for (const option of setting.options) option.disabled = !option.selected && chosen.includes(option.value);
  }
}

/** @type {(env: import("../lib/problem.js").Env, index: number, given?: [string, string]) => {setting: HTMLSelectElement, values: HTMLInputElement, fields: HTMLElement[]}} */
function sweepFields(env, index, [chosen, text] = []) {
  const own = [...(env.params ?? []).filter(({ type }) => !["numbers", "json"].includes(type)), ...problemOptions().filter(({ sweepable }) => sweepable)].map(({ name }) => name);
  const groups = [
    ["The world", own],
    ["What the agents assume", own.map((name) => `assume.${name}`)],
    ["The agents' options", agents().flatMap(({ name, options = [] }) => options.map((option) => `${name}.${option}`))],
  ];
  const setting = h("select", { class: "swept" }, h("option", { value: "" }, "nothing"),
    groups.map(([label, names]) => h("optgroup", { label }, names.map((name) => h("option", { value: name, selected: name === chosen }, name)))));
  const values = h("input", { class: "swept-values", value: text, placeholder: "0.6, 0.8, 0.95", autocapitalize: "off" });
  return { setting, values, fields: [field(index === 0 ? "Sweep" : "And sweep", setting), field("Over", values, "A list, or a range such as 0 to 60 by 20")] };
}
