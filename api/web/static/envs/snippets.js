// Code that plays a problem on this server, ready to copy.

import { post, remove } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { savedToken } from "../lib/token.js";
import { button, note } from "../lib/widgets.js";

/** @typedef {import("../lib/address.js").Problem} Problem */
/** @typedef {import("../lib/problem.js").Env} Env */

const SEED = 1;

/** @type {(problem: Problem, env: Env) => Promise<import("../lib/dom.js").Child>} */
export async function snippets(problem, env) {
  const url = new URL(".", location.href).href.replace(/\/$/, "");
  const typed = withTypedParams(problem, env);
  const action = env.mask === "enforced" ? await firstOffered(problem) : 0;
  return [
    snippet("curl", curl(url, typed, env.action_names?.[action] ?? action)),
    snippet("Python", python(url, typed)),
    note("Install the Python package from a clone: ", h("code", {}, "pip install ./api/python"), "."),
    savedToken() && note("Both read this server's token from ", h("code", {}, "BELIEFGYM_TOKEN"), "."),
  ];
}

/** @type {(problem: Problem, env: Env) => Problem} An address holds only text. */
function withTypedParams(problem, env) {
  if (!problem.params) return problem;
  const typed = Object.entries(problem.params).map(([name, text]) => {
    const { type } = env.params.find((param) => param.name === name);
    if (type === "boolean" && ["true", "false"].includes(text)) return [name, text === "true"];
    return [name, ["number", "integer"].includes(type) && Number.isFinite(Number(text)) ? Number(text) : text];
  });
  return { ...problem, params: Object.fromEntries(typed) };
}

/** @type {(problem: Problem) => Promise<number>} An action that the snippet's first state offers. */
async function firstOffered(problem) {
  const path = `v1/instances/${(await post("v1/instances", problem)).id}`;
  const { info } = await post(`${path}/reset`, { seed: SEED }).finally(() => remove(path));
  return info.action_mask.findIndex(Boolean);
}

/** @type {(text: string) => string} */
const shellWord = (text) => `'${text.replaceAll("'", "'\\''")}'`;

/** @type {(url: string, problem: Problem, action: string | number) => string} */
function curl(url, problem, action) {
  const command = savedToken() ? 'curl -s -H "Authorization: Bearer $BELIEFGYM_TOKEN"' : "curl -s";
  const data = (body) => `-d ${shellWord(JSON.stringify(body))}`;
  return [
    `URL=${shellWord(`${url}/v1/instances`)}`,
    `ID=$(${command} "$URL" ${data(problem)} | cut -d'"' -f4)`,
    `${command} "$URL/$ID/reset" ${data({ seed: SEED })}`,
    `${command} "$URL/$ID/step" ${data({ action })}`,
    `${command} "$URL/$ID" -X DELETE`,
  ].join("\n");
}

/** @type {(value: unknown) => string} */
function pythonLiteral(value) {
  if (typeof value === "boolean") return value ? "True" : "False";
  if (Array.isArray(value)) return `[${value.map(pythonLiteral).join(", ")}]`;
  if (typeof value !== "object") return JSON.stringify(value);
  return `{${Object.entries(value).map((entry) => entry.map(pythonLiteral).join(": ")).join(", ")}}`;
}

/** @type {(url: string, problem: Problem) => string} */
function python(url, { env, ...options }) {
  const keywords = Object.entries({ url, ...options }).map(([name, value]) => `${name}=${pythonLiteral(value)}`);
  return `import beliefgym

env = beliefgym.make(${[pythonLiteral(env), ...keywords].join(", ")})
obs, info = env.reset(seed=${SEED})
for _ in range(10):
    action = env.action_space.sample(info.get("action_mask"))
    obs, reward, terminated, truncated, info = env.step(action)
    print(action, obs, reward)
    if terminated or truncated:
        break

env.close()`;
}

/** @type {(language: string, text: string) => HTMLElement} */
function snippet(language, text) {
  const code = h("pre", { id: `snippet-${language.toLowerCase()}`, tabindex: 0 }, text);
  const copy = button("Copy", async () => {
    getSelection().selectAllChildren(code);
    try {
      await navigator.clipboard.writeText(`${text}\n`);
      copy.textContent = "Copied";
    } catch {
      copy.textContent = "Selected: now copy it"; // a page on plain HTTP gets no clipboard
    }
  }, { class: "small quiet", "aria-live": "polite" });
  return h("figure", { class: "snippet" }, h("figcaption", {}, language, copy), code);
}
