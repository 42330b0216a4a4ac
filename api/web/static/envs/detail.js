// One environment: what it is, what can be earned in it, and how to call it.

import { address, envPath, go, problemSettings } from "../lib/address.js";
import { remove } from "../lib/api.js";
import { solvedBaselines } from "../lib/baselines.js";
import { fill, h } from "../lib/dom.js";
import { sentence } from "../lib/format.js";
import { paramText } from "../lib/options.js";
import { openProblem } from "../lib/problem.js";
import { load } from "../lib/tasks.js";
import { card, deleteButton, downloads, heading, note, row, stack, tag } from "../lib/widgets.js";
import { about } from "./about.js";
import { snippets } from "./snippets.js";

/** @typedef {import("../lib/problem.js").Env} Env */

/** @type {(page: import("../lib/address.js").Page) => Promise<void>} */
export async function showEnvironment(page) {
  const title = heading(page.query.get("env"), "");
  page.root.append(title);
  const opened = await openProblem(page);
  if (!opened) return;
  const { problem, env } = opened;
  fill(title.lastChild, sentence(env.summary ?? "an uploaded model"));

  const link = (view, label, style = "") => h("a", { class: `button ${style}`, href: address(view, problemSettings(problem)) }, label);
  const baselines = h("div", { id: "baselines" }, solvedBaselines(problem, env.hash, page.signal));
  const code = stack();
  const failure = h("div");
  const deleteEnv = () => remove(`v1/envs/${encodeURIComponent(env.name)}`).then(() => go("envs"));
  page.root.append(
    row(link("play", "Play", "primary"), env.states === 2 && link("belief", "Belief lab"), env.kind === "mdp" && link("bellman", "Bellman lab"),
      link("compare", "Compare agents"),
      env.program && h("a", { id: "edit", class: "button", href: address("envs", { write: true, from: env.name }) }, "Edit a copy"),
      !env.built_in && deleteButton(env.name, failure, deleteEnv)),
    failure,
    h("div", { class: "columns halves" },
      stack(card("About", about(env), modelFiles(problem, env)), env.params && parameters(problem, env)),
      stack(card("Baselines", baselines), card("Use it from code", code))));
  load(code, async () => fill(code, await snippets(problem, env)));
}

/** @type {(problem: import("../lib/address.js").Problem, env: Env) => HTMLElement} */
function modelFiles(problem, env) {
  const source = env.program ? [[".star", envPath({ env: env.name }, "/source"), `${env.name}.star`]] : [];
  return downloads([...source, ...["json", env.kind].map((format) => [`.${format}`, envPath(problem, "/model", { format }), `${env.name}.${format}`])]);
}

/** @type {(problem: import("../lib/address.js").Problem, env: Env) => HTMLElement} The values in force. */
function parameters(problem, env) {
  const entries = env.params.map((param) => {
    const [text, byDefault] = [paramText(param, problem.params?.[param.name]), paramText(param)];
    const isMap = text.includes("\n");
    return h("li", {},
      h("code", {}, h("strong", {}, param.name), text && !isMap && ` = ${text}`),
      text !== byDefault && [" ", tag(isMap || !byDefault ? "changed" : `changed from ${byDefault}`)],
      isMap && (text !== byDefault || env.program || !problem.params) && h("pre", { class: "picture" }, text), // another parameter may have replaced the default map
      param.description && note(sentence(param.description)));
  });
  return card("Parameters", h("ul", { id: "parameters", class: "parameters" }, entries), note("Change them under Options."));
}
