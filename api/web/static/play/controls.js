// The buttons and keys that step an episode.

import { actionLabel, actionName, directionOf } from "../lib/actions.js";
import { breakable, h } from "../lib/dom.js";
import { number, plain } from "../lib/format.js";
import { defaultAgents } from "../lib/openapi.js";
import { singly } from "../lib/tasks.js";
import { button, field, form, note, row } from "../lib/widgets.js";

/** @typedef {{act: (action: number) => void, follow: (agent: number) => void} & Record<"undo" | "restart" | "reveal" | "finish", () => void>} Commands */
/** @typedef {import("./episode.js").Episode} Episode */

const MOST_BUTTONS = 40;

/** @type {(env: import("../lib/problem.js").Env) => string[]} */
const buttonNames = (env) => Array.from({ length: Math.min(env.actions, MOST_BUTTONS) }, (_, action) => actionName(env, action));

/** @type {(key: string | false) => HTMLElement | false} */
export const keyCap = (key) => key && h("kbd", { "aria-hidden": "true" }, key);

/** @type {(episode: Episode, commands: Commands) => import("../lib/dom.js").Child} */
export function controls(episode, commands) {
  const { env, script, steps } = episode;
  // aria-disabled, unlike disabled, lets a button keep the focus when the episode ends.
  const advisedAgainst = (action) => env.mask === "advisory" && !episode.inMask(action);
  const actions = buttonNames(env).map((name, action) =>
    button([actionLabel(env, action), keyCap(directionOf(name)?.arrow ?? (action < 9 && String(action + 1)))],
      () => commands.act(action),
      { id: `action-${action}`, class: advisedAgainst(action) ? "large masked" : "large", "aria-disabled": !episode.offers(action) }));
  const tool = (id, label, key, enabled = true) => button([label, keyCap(key)], id === "undo" ? commands.undo : singly(commands[id]),
    { id, class: "small quiet", "aria-disabled": !enabled });
  return [
    h("p", { id: "status", class: "status", role: "status" }, status(episode)),
    h("div", { class: "row", role: "group", "aria-label": "Actions" }, actions),
    env.mask === "advisory" && note("A dashed action is outside the mask. The mask is only advice, so you may still take it."),
    env.actions > MOST_BUTTONS && form({ class: "row bottom" }, (data) => commands.act(Number(data.get("action"))),
      field("Any action, by index", h("input", { id: "any-action", name: "action", type: "number", min: 0, max: env.actions - 1, required: true })),
      h("button", { type: "submit" }, "Step")),
    h("div", { class: "row footer" },
      h("p", { id: "truth", class: "note" }, truth(episode)),
      row(
        env.kind === "pomdp" && tool("reveal", script.reveal ? "Hide it" : "Reveal it", "R"),
        tool("undo", "Undo", "U", steps.length > 0),
        tool("restart", "New episode", "N"))),
  ];
}

/** @type {(episode: Episode) => import("../lib/dom.js").Child} */
function truth({ env, state }) {
  if (!state) return "The true state is hidden.";
  return [env.kind === "mdp" ? "You are in " : "◆ The true state is ", h("strong", {}, breakable(state.name)), "."];
}

/** @type {(episode: Episode) => import("../lib/dom.js").Child} */
function status({ env, steps, last, ended, returns }) {
  const strong = (text) => h("strong", {}, breakable(text));
  const saw = env.kind === "mdp" ? "reached" : "saw";
  if (steps.length === 0) return [env.kind === "pomdp" && env.first_observation && ["You see ", strong(last.name), ". "], "What will you do?"];
  return [
    `Step ${steps.length}: you chose `, strong(actionName(env, last.action)), `, ${saw} `, strong(last.name), " and got ", strong(plain(last.reward)), ". ",
    ended && [last.terminated ? "The episode has ended" : "Time is up", ", with a return of ", strong(number(returns.at(-1))), "."],
  ];
}

/** @type {(env: import("../lib/problem.js").Env, commands: Commands, signal: AbortSignal) => void} */
export function listenForKeys(env, commands, signal) {
  const bindings = new Map([["u", commands.undo], ["n", commands.restart], ["f", commands.finish]]);
  if (env.kind === "pomdp") bindings.set("r", commands.reveal);
  for (const [agent, name] of defaultAgents().entries()) bindings.set(name[0], () => commands.follow(agent));
  buttonNames(env).forEach((name, action) => {
    for (const key of [String(action + 1), directionOf(name)?.key.toLowerCase()]) bindings.set(key, () => commands.act(action));
  });
  document.addEventListener("keydown", (event) => {
    const command = bindings.get(event.key.toLowerCase());
    if (!command || event.ctrlKey || event.metaKey || event.altKey || event.target.matches("input, select, textarea")) return;
    event.preventDefault();
    command();
  }, { signal });
}
