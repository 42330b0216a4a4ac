// Calls the server's public API. Paths are relative to the page.

import { askForToken, savedToken } from "./token.js";

/** A problem document. */
export class ApiError extends Error {
  /** @param {{detail: string, code?: string, line?: number}} problem */
  constructor({ detail, code, line }) {
    super(detail);
    this.code = code;
    this.line = line;
  }
}

/** @type {(path: string, options?: RequestInit) => Promise<Response>} */
export async function request(path, options = {}) {
  const token = savedToken();
  const headers = token ? { Authorization: `Bearer ${token}` } : {};
  const response = await fetch(path, { ...options, headers }).catch((error) => {
    throw error.name === "AbortError" ? error : new ApiError({ detail: "the server cannot be reached: is it still running?" });
  });
  if (response.status === 401) {
    if (savedToken() === token) await askForToken();
    return request(path, options);
  }
  if (response.ok) return response;
  throw new ApiError(await response.json().catch(() => ({ detail: `the server answered ${response.status}` })));
}

/** @type {(path: string, signal?: AbortSignal) => Promise<any>} */
export const get = async (path, signal) => (await request(path, { signal })).json();

/** @type {(path: string, body: object, signal?: AbortSignal) => Promise<any>} */
export const post = async (path, body, signal) => (await request(path, { method: "POST", body: JSON.stringify(body), signal })).json();

/** @type {(path: string) => Promise<Response>} It outlasts the page. */
export const remove = (path) => request(path, { method: "DELETE", keepalive: true });

/** @type {(path: string, name: string) => Promise<void>} */
export async function download(path, name) {
  const href = URL.createObjectURL(await (await request(path)).blob());
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/**
 * Reads server-sent events, which EventSource cannot do with a token.
 * @type {(path: string, signal: AbortSignal) => AsyncGenerator<{name: string, data: any}>}
 */
export async function* events(path, signal) {
  const reader = (await request(path, { signal })).body.pipeThrough(new TextDecoderStream()).getReader();
  let unread = "";
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    const blocks = (unread + chunk.value).split("\n\n");
    unread = blocks.pop();
    for (const block of blocks) {
      const event = /^event: (\w+)\ndata: (.*)$/s.exec(block);
      if (event) yield { name: event[1], data: JSON.parse(event[2]) };
    }
  }
}
