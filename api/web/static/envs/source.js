// What uploading and editing share: storing a model's text, and pointing at a line of it.

import { go } from "../lib/address.js";
import { fetchAs } from "../lib/api.js";
import { h } from "../lib/dom.js";

const CONTEXT_LINES = 2;
const LONGEST_LINE = 200;

/** @type {(value?: string) => HTMLInputElement} */
export const nameInput = (value) => h("input", { id: "upload-name", value, required: true, maxlength: 100, placeholder: "my-model", autocapitalize: "off" });

/** @type {(name: string, body: ArrayBuffer | string) => Promise<boolean>} Stores a model and opens its page, unless the reader would keep another of that name. */
export async function store(name, body) {
  const put = (headers) => fetchAs("json", `v1/envs/${encodeURIComponent(name)}`, { method: "PUT", body, headers });
  try {
    await put({ "If-None-Match": "*" });
  } catch (error) {
    if (error.code !== "name_taken") throw error;
    if (!confirm(`Replace the model ${name}?`)) return false;
    await put({});
  }
  go("envs", { env: name });
  return true;
}

/** @type {(text: string, line: number) => HTMLElement} */
export function excerpt(text, line) {
  const first = Math.max(line - CONTEXT_LINES, 1);
  const lines = text.split(/\r\n?|\n/, line + CONTEXT_LINES).slice(first - 1);
  return h("pre", { class: "excerpt" }, lines.map((content, i) =>
    h(first + i === line ? "mark" : "span", {}, h("small", {}, first + i), content.slice(0, LONGEST_LINE))));
}

/** @type {(area: HTMLTextAreaElement, line: number) => void} */
export function selectLine(area, line) {
  const lines = area.value.split("\n", line);
  const end = lines.join("\n").length;
  area.focus();
  area.setSelectionRange(end - lines.at(-1).length, end);
}
