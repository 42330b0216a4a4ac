// Picks environments and agents, and starts an experiment. The address holds all that has been entered,
// with an environment's own settings under its name, as in tiger:p.accuracy=0.6.

import { go, problemSettings, readProblem, remember } from "../lib/address.js";
import { ApiError, post } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { agents, allowedTime, defaultAgents } from "../lib/openapi.js";
import { attempt } from "../lib/tasks.js";
import { card, choice, disclosure, field, form, note, row, select } from "../lib/widgets.js";
import { entryOf, setupPanel } from "./problems.js";

/** @typedef {Record<string, string>} Entered */

const THE_WORLD = "the world's";
const LONGEST_NAME = 200;

/** @type {() => Entered} */
const defaults = () => ({
  envs: "look-before-you-leap,heaven-hell,tiger", agents: defaultAgents().join(","), more: "", name: "", episodes: "2000", seed: "0",
  timeout: `${allowedTime(10)}s`, assumer: "belief", assumed: THE_WORLD, differences: "",
});

/** @type {(text: string) => string[]} */
const items = (text) => text.split(",").map((item) => item.trim()).filter(Boolean);

/** @type {(env: string, setup: Entered) => Entered} */
const under = (env, setup) => Object.fromEntries(Object.entries(setup).map(([key, value]) => [`${env}:${key}`, value]));

/** @type {(entered: Entered, env: string) => Entered} */
const setupOf = (entered, env) =>
  Object.fromEntries(Object.entries(entered).filter(([key]) => key.startsWith(`${env}:`)).map(([key, value]) => [key.slice(env.length + 1), value]));

/** @type {(query: URLSearchParams) => Entered} A link from an environment brings its options, which apply to that one alone. */
function readEntered(query) {
  const { env, ...options } = problemSettings(readProblem(query));
  const entered = defaults();
  for (const [key, value] of query) if (key in entered || key.includes(":")) entered[key] = value;
  return env ? { ...entered, envs: query.get("envs") ?? env, ...under(env, options) } : entered;
}

/** @type {(entered: Entered) => object} */
function requestOf(entered) {
  const envs = items(entered.envs).map((env) => entryOf(env, setupOf(entered, env)));
  const wrong = [entered.assumed !== THE_WORLD && `assume=${entered.assumed}`, ...items(entered.differences).map((setting) => `assume.${setting.replace(/\s*=\s*/, "=")}`)].filter(Boolean);
  const chosen = [...items(entered.agents), ...items(entered.more), ...(wrong.length > 0 ? [[entered.assumer, ...wrong].join(":")] : [])];
  if (envs.length === 0 || chosen.length === 0) throw new Error("pick at least one environment and one agent");
  return {
    name: entered.name.trim(), envs, agents: chosen,
    episodes: Number(entered.episodes), seed: Number(entered.seed), timeout: entered.timeout,
  };
}

/** @type {(entered: Entered) => Promise<void>} The reader has written no request, so an error names an environment and not its place in one. */
async function submit(entered) {
  const request = requestOf(entered);
  try {
    go("compare", { experiment: (await post("v1/experiments", request)).id });
  } catch (error) {
    if (error instanceof ApiError) error.message = error.message.replace(/^envs\[(\d+)\]\S*:/, (_, i) => `in ${request.envs[i].env},`).replace(/^agents\S*: /, "");
    throw error;
  }
}

/** @type {() => string} The agents that take options or an argument, as they are written. */
const moreAgents = () => agents()
  .filter(({ argument, options }) => (argument && argument !== "FILE") || options) // a server opens no file
  .map(({ name, argument, options }) => `${name}:${argument ?? options.map((option) => `${option}=…`).join(":")}`).join(", ");

/** @type {(page: import("../lib/address.js").Page, envs: {name: string}[]) => HTMLElement} */
export function experimentForm(page, envs) {
  const [entered, unchanged] = [readEntered(page.query), defaults()];
  const [failure, setups] = [h("div"), h("div")];
  const enter = (changes) => {
    Object.assign(entered, changes);
    remember(page, Object.fromEntries(Object.entries(entered).filter(([key, value]) => value !== unchanged[key])));
  };
  const setUp = (env) => (setup) => {
    for (const key of Object.keys(under(env, setupOf(entered, env)))) delete entered[key];
    enter(under(env, setup));
  };
  const showSetups = () => fill(setups, items(entered.envs).map((env) =>
    [...setups.children].find(({ dataset }) => dataset.env === env) ?? setupPanel(env, setupOf(entered, env), setUp(env), page.signal)));
  const oninput = ({ target, currentTarget }) => {
    if (setups.contains(target)) return;
    const none = target.type === "checkbox" ? "," : ""; // an address leaves out an empty list, which would bring back the default
    enter({ [target.name]: new FormData(currentTarget).getAll(target.name).join(",") || none });
    if (target.name === "envs") showSetups();
  };
  const start = () => attempt(failure, () => submit(entered));

  const names = envs.map(({ name }) => name);
  entered.envs = items(entered.envs).filter((env) => names.includes(env)).join(",");
  const group = (legend, name, entries) => h("fieldset", {}, h("legend", {}, legend), h("div", { class: `choices ${name}` },
    entries.map(([value, hint]) => choice([value, hint && h("small", {}, hint)], { name, value, checked: items(entered[name]).includes(value) }))));
  const input = (name, attributes) => h("input", { name, value: entered[name], autocapitalize: "off", ...attributes });
  const pick = (name, options) => select(options, entered[name], { name });
  const bare = agents().filter((agent) => agent.bare);
  const wrongModel = () => [
    note("It joins the others, but plans and updates its belief with another model than the world. To try a range of models, sweep what the agents assume."),
    h("div", { class: "fields" },
      field("Agent", pick("assumer", bare.filter(({ plans }) => plans).map(({ name }) => name))),
      field("Its model", pick("assumed", [THE_WORLD, ...names])),
      field("But with", input("differences", { placeholder: "accuracy=0.95, discount=0.5" }), "Parameters or options"))];
  showSetups();
  return card("", form({ class: "stack", oninput }, start,
    group("Environments", "envs", names.map((name) => [name])),
    setups,
    group("Agents", "agents", bare.map(({ name, help }) => [name, help])),
    field("More agents", input("more", { placeholder: "best:window=1, pomcp:depth=5, run:mine" }), `${moreAgents()}. The best memoryless agent is best:window=1.`),
    disclosure(h("strong", {}, "An agent with a wrong model"), wrongModel, { id: "wrong-model", open: entered.differences !== "" || entered.assumed !== THE_WORLD }),
    h("div", { class: "fields" },
      field("Name", input("name", { maxlength: LONGEST_NAME, placeholder: "optional" })),
      field("Episodes", input("episodes", { type: "number", min: 1, required: true })),
      field("Seed", input("seed", { type: "number", min: 0, max: Number.MAX_SAFE_INTEGER, required: true })),
      field("Planning time", input("timeout", { required: true }))),
    row(h("button", { id: "start", class: "primary", type: "submit" }, "Start the experiment")),
    failure));
}
