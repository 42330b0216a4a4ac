// API reference: the server's OpenAPI document, made readable.

import { remember } from "../lib/address.js";
import { byId, fill, h } from "../lib/dom.js";
import { openapi } from "../lib/openapi.js";
import { curlCommand, curlData, serverURL, shellWord, snippet } from "../lib/snippet.js";
import { card, disclosure, downloads, heading, note, stack } from "../lib/widgets.js";
import { fieldList, fieldsOf, prose, schemaFields } from "./schema.js";

/** @typedef {Record<string, any>} Operation An OpenAPI operation, with its `method` and `path`. */

const firstTopics = ["Environments", "Instances", "Planning", "Experiments", "Runs"];

/** @type {(topic: string) => number} */
const rank = (topic) => (firstTopics.includes(topic) ? firstTopics.indexOf(topic) : firstTopics.length);

/** @type {(operation: Operation) => string} */
const title = ({ method, path, summary, tags }) => `${method} ${path} ${summary} ${tags}`;

/** @type {(operation: Operation) => string} What the filter searches if no title matches. */
function fullText(operation) {
  const fields = [...(operation.parameters ?? []), ...fieldsOf(operation.requestBody?.content["application/json"]?.schema ?? {}, openapi.components.schemas)];
  return [title(operation), operation.description, ...fields.flatMap(({ name, description, schema }) => [name, description, schema.description])].join(" ");
}

/** @type {() => string} */
const tokenHelp = () => `${openapi.security ? "This server needs its token" : "This server has no token. One that has needs it"} on every route but \`/healthz\`, ` +
  "in the header `Authorization: Bearer TOKEN`. The command line and the Python client read it from `BELIEFGYM_TOKEN`.";

/** @type {(operation: Operation) => string | false} A call that runs as it stands, once any variables in its path are set. */
function example({ method, path, parameters, requestBody, responses }) {
  const [body, isFile] = [requestBody?.content["application/json"]?.example, method === "PUT"];
  const needsBody = requestBody?.required || !parameters?.some(({ name }) => name === "id");
  if (responses[101] || (method === "POST" && needsBody && !body)) return false;
  const suitsBuiltIn = method === "GET" && !path.endsWith("/spaces"); // only uploads have Gymnasium spaces
  const value = (_, name) => (suitsBuiltIn && parameters.find((each) => each.name === name).schema.examples?.[0]) || `$${name.toUpperCase()}`;
  const verb = method !== "GET" && !body && `-X ${method}`;
  return [curlCommand(), verb, `${shellWord(serverURL)}${path.replace(/\{(\w+)\}/g, value)}`, body && curlData(body), isFile && '--data-binary "@$FILE"'].filter(Boolean).join(" ");
}

/** @type {(page: import("../lib/address.js").Page) => void} */
export function showReference(page) {
  page.root.append(heading("API reference", "Every route of this server, from its OpenAPI document. The other views use nothing else."));
  const operations = Object.entries(openapi.paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, operation]) => ({ ...operation, method: method.toUpperCase(), path })));
  const linked = page.query.get("op");
  const list = stack();

  const entry = (operation) => disclosure(
    [h("span", { class: `method ${operation.method}` }, operation.method), h("code", {}, operation.path.split(/(?=\/)/).map((part) => [h("wbr"), part])), h("span", { class: "note" }, operation.summary)],
    () => describe(operation, openapi.components.schemas),
    {
      id: `op-${operation.operationId}`, class: "operation", open: operation.operationId === linked,
      ontoggle: ({ target }) => remember(page, { op: target.open && operation.operationId }),
    });
  const show = (words) => {
    const holding = (textOf) => operations.filter((operation) => words.toLowerCase().split(/\s+/).every((word) => textOf(operation).toLowerCase().includes(word)));
    const matches = [holding(title), holding(fullText)].find(({ length }) => length > 0) ?? [];
    const groups = Map.groupBy(matches, (operation) => operation.tags?.[0] ?? "Other");
    fill(list, [...groups].sort(([a], [b]) => rank(a) - rank(b)).map(([topic, members]) => card(topic, h("div", {}, members.map(entry)))), matches.length === 0 && note("No route matches."));
  };
  show("");
  page.root.append(
    card("The token", h("p", { id: "token-help", class: "prose" }, prose(tokenHelp()))),
    h("div", { class: "row spread" },
      h("input", { id: "filter", type: "search", placeholder: "Find a route", "aria-label": "Find a route", oninput: ({ target }) => show(target.value) }),
      downloads([["openapi.json", "openapi.json", "openapi.json"]])),
    list);
  byId(`op-${linked}`)?.scrollIntoView();
}

/** @type {(operation: Operation, schemas: Record<string, any>) => import("../lib/dom.js").Child} */
function describe(operation, schemas) {
  const { description, parameters, requestBody, responses } = operation;
  const call = example(operation);
  const contents = (content = {}) => [
    Object.keys(content).length > 0 && note(Object.keys(content).join(", ")),
    schemaFields(Object.entries(content).find(([type]) => type.endsWith("json"))?.[1].schema ?? {}, schemas),
  ];
  const reply = ([status, response]) => (Number(status) < 300
    ? [h("h3", {}, `Reply ${status}: ${response.description}`), contents(response.content)]
    : disclosure(`${status === "default" ? "Otherwise" : status}: ${response.description}`, () => contents(response.content)));
  return [
    description && h("p", { class: "prose" }, prose(description)),
    call && snippet("Example", call),
    parameters && [h("h3", {}, "Parameters"), fieldList(parameters, schemas)],
    requestBody && [h("h3", {}, "Request body"), contents(requestBody.content)],
    Object.entries(responses ?? {}).map(reply),
  ];
}
