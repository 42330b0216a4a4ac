// The picker of an environment and its options, which opens most views.

import { currentAddress, envPath, go, problemSettings, readProblem } from "./address.js";
import { ApiError, get } from "./api.js";
import { byId, h } from "./dom.js";
import { count, objective } from "./format.js";
import { optionFields, readFields } from "./options.js";
import { failureNote } from "./tasks.js";
import { button, form, note, row, select, tag } from "./widgets.js";

/** @typedef {import("./address.js").Problem} Problem */
/** @typedef {Record<string, any>} Env A reply of GET /v1/envs/{name}. */
/** @typedef {{problem: Problem, env: Env, checkModel: () => Promise<void>}} Opened `checkModel` fails once the model is no longer the one in `env`. */

/**
 * Reads the problem in a page's address, and adds its picker to the page. If the
 * server refuses the problem, it shows why and returns null.
 * @param {import("./address.js").Page} page
 * @param {{byDefault?: string, fits?: (env: Env) => boolean, omit?: string[], keep?: string[], drawsVectors?: boolean}} options
 * `omit` names options that the view sets itself, and `keep` its other settings that outlast a change of options.
 * @returns {Promise<Opened | null>}
 */
export async function openProblem(page, { byDefault, fits = () => true, omit = [], keep = [], drawsVectors = false } = {}) {
  const asked = readProblem(page.query, byDefault);
  const [listing, described] = await Promise.all([
    get("v1/envs", page.signal),
    get(envPath(asked), page.signal).catch((error) => (error instanceof ApiError ? error : Promise.reject(error))),
  ]);
  const refused = described instanceof Error;
  const known = listing.envs.some(({ name }) => name === asked.env);
  const env = refused ? known && (await get(envPath({ env: asked.env }), page.signal)) : described;
  const supplied = refused ? {} : missingObjective(env, drawsVectors);

  const names = [...new Set([...listing.envs.filter(fits).map(({ name }) => name), asked.env])];
  const options = env && optionsForm(page, asked, env, { omit, keep }, refused);
  page.root.append(h("div", { class: "stack" },
    row(
      envSelect(page, names, asked.env),
      options && optionsButton(options, Object.keys(problemSettings(asked)).filter((key) => key !== "env" && !omit.includes(key)).length),
      !refused && note(tag(env.kind.toUpperCase()), " ", count(env.states, "state"), !omit.length && `, ${objective({ ...env, ...supplied })}`)),
    refused && failureNote(described),
    options,
    Object.keys(supplied).length > 0 && h("p", { id: "supplied", class: "note" }, `The model leaves its objective open, so this page supplies ${objective({ ...env, ...supplied })}.`)));
  if (refused) return null;
  const problem = { ...asked, ...supplied };
  return {
    problem,
    env: Object.keys(supplied).length > 0 ? await get(envPath(problem), page.signal) : env,
    checkModel: () => refuseReplaced(envPath(asked), env, page.signal),
  };
}

/** @type {(path: string, env: Env, signal: AbortSignal) => Promise<void>} An upload may take a model's name while a view shows it. */
async function refuseReplaced(path, env, signal) {
  if (env.built_in && !env.program) return;
  if ((await get(path, signal)).hash !== env.hash) throw new Error(`the model ${env.name} has been replaced: reload the page to use the new one`);
}

/** @type {(page: import("./address.js").Page, names: string[], chosen: string) => HTMLElement} */
function envSelect(page, names, chosen) {
  let byPointer = false;
  return select(names, chosen, {
    id: "env", "aria-label": "Environment",
    onpointerdown: () => { byPointer = true; },
    onchange: ({ target }) => {
      if (byPointer) target.blur(); // so that the next key goes to the view, and does not pick another environment
      go(page.name, { env: target.value });
    },
  });
}

/** @type {(env: Env, drawsVectors: boolean) => {discount?: number, horizon?: number}} At discount 1, a total needs an end, and alpha vectors need a horizon. */
function missingObjective({ kind, discount, horizon, terminates }, drawsVectors) {
  if (discount == null) return { discount: 0.95 };
  return kind === "pomdp" && discount === 1 && !horizon && (drawsVectors || !terminates) ? { horizon: 100 } : {};
}

/** @type {(options: HTMLElement, changed: number) => HTMLElement} */
function optionsButton(options, changed) {
  const toggle = button(changed ? `Options (${changed})` : "Options", () => {
    options.hidden = !options.hidden;
    toggle.ariaExpanded = !options.hidden;
  }, { id: "options", "aria-expanded": String(!options.hidden) });
  return toggle;
}

/** @type {(page: import("./address.js").Page, problem: Problem, env: Env, view: {omit: string[], keep: string[]}, open: boolean) => HTMLElement} */
function optionsForm(page, problem, env, { omit, keep }, open) {
  const fields = optionFields(problem, env, omit);
  const apply = (settings) => {
    const kept = Object.fromEntries([...omit, ...keep].map((name) => [name, currentAddress().query.get(name)]));
    byId("options").focus(); // the form closes, and the new view gives the focus to the same id
    go(page.name, { env: problem.env, ...kept, ...settings });
  };
  return form({ class: "card stack", hidden: !open }, () => apply(readFields(fields)), fields,
    row(h("button", { id: "apply", class: "primary", type: "submit" }, "Apply"), button("Use the defaults", () => apply({}))));
}
