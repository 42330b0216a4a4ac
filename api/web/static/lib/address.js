// Keeps what a view shows in its address, as in #/play?env=grid&p.size=8&discount=0.9.

import { problemOptions } from "./openapi.js";

/** @typedef {{name: string, root: HTMLElement, query: URLSearchParams, signal: AbortSignal}} Page One visit to a view; `signal` ends it. */
/** @typedef {{env: string, params?: Record<string, any>} & Record<string, any>} Problem As the API takes it. */
/** @typedef {Record<string, string | string[] | number | boolean | null | undefined>} Settings */

/** @type {(text: string) => number | string} Anything else goes to the server as it is, whose error names it. */
const numeric = (text) => (Number.isFinite(Number(text)) ? Number(text) : text);

/** @type {(text: string, schema: Record<string, any>) => any} */
function readValue(text, { type, items }) {
  if (type === "boolean") return text === "true";
  if (type === "string") return text;
  if (!items) return numeric(text);
  return ["number", "integer"].includes(items.type) ? text.split(",").map(numeric) : [text]; // only the model can split a list of names
}

/** @type {() => {name: string, query: URLSearchParams}} */
export function currentAddress() {
  const [, name, query] = /^#?\/?([^?]*)\??(.*)$/s.exec(location.hash);
  return { name, query: new URLSearchParams(query) };
}

/** @type {(view: string, settings?: Settings) => string} Empty settings are left out, and a list repeats its key. */
export function address(view, settings = {}) {
  const given = Object.entries(settings).flatMap(([key, values]) => [values].flat().map((value) => [key, value]))
    .filter(([, value]) => value != null && value !== "" && value !== false);
  const query = String(new URLSearchParams(given)).replace(/%2C|%3A|%2F/g, decodeURIComponent);
  return `#/${view}${query && "?"}${query}`;
}

/** @type {(view: string, settings?: Settings) => void} Opens an address, even the present one. */
export function go(view, settings) {
  history.pushState(null, "", address(view, settings));
  window.dispatchEvent(new Event("hashchange"));
}

/** @type {(page: Page, settings: Settings) => void} Updates the address of a view that is already showing it. */
export function remember(page, settings) {
  if (!page.signal.aborted) history.replaceState(null, "", address(page.name, settings));
}

/** @type {(query: URLSearchParams, byDefault?: string) => Problem} */
export function readProblem(query, byDefault) {
  const problem = { env: query.get("env") || byDefault };
  for (const [key, text] of query) {
    if (text === "") continue;
    const option = problemOptions().find(({ name }) => name === key);
    if (key.startsWith("p.")) problem.params = { ...problem.params, [key.slice(2)]: text };
    else if (option) problem[key] = readValue(text, option.schema);
  }
  return problem;
}

/** @type {(problem: Problem) => Settings} */
export function problemSettings({ env, params = {}, ...options }) {
  const entries = [...Object.entries(params).map(([name, value]) => [`p.${name}`, value]), ...Object.entries(options)];
  return { env, ...Object.fromEntries(entries.map(([key, value]) => [key, String(value)])) };
}

/** @type {(problem: Problem, under?: string, extra?: Settings) => string} The path of a GET route about a problem. */
export function envPath({ env, params, ...options }, under = "", extra = {}) {
  const query = new URLSearchParams({ ...options, ...extra, ...(params && { params: JSON.stringify(params) }) });
  return `v1/envs/${encodeURIComponent(env)}${under}?${query}`;
}
