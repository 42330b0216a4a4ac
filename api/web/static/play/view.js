// Play: steps an episode, beside the belief and the agents' advice.

import { about } from "../lib/about.js";
import { problemSettings, remember } from "../lib/address.js";
import { post } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { openProblem } from "../lib/problem.js";
import { inTurn } from "../lib/tasks.js";
import { card, heading, stack } from "../lib/widgets.js";
import { Adviser } from "./adviser.js";
import { controls, listenForKeys } from "./controls.js";
import { Finisher } from "./finisher.js";
import { Instance } from "./instance.js";
import { log } from "./log.js";
import { otherAgentForm } from "./other.js";
import { policyTree } from "./tree.js";
import { beliefUpdate } from "./update.js";

/** @typedef {import("./episode.js").Script} Script */

const LISTED_STATES = 8;
const STATES_BESIDE_A_MAP = 4;
const MILLISECONDS_BETWEEN_SAVES = 400; // browsers limit how often an address may change

/** @type {() => number} */
const newSeed = () => Math.floor(Math.random() * 1e6);

/** @type {(query: URLSearchParams) => Script} */
function readScript(query) {
  const seed = /^\d{1,15}$/.test(query.get("seed")) ? Number(query.get("seed")) : newSeed();
  return { seed, actions: (query.get("actions")?.match(/\d+/g) ?? []).map(Number), reveal: query.get("reveal") === "true" };
}

/** @type {(page: import("../lib/address.js").Page) => Promise<void>} */
export async function showPlay(page) {
  page.root.append(heading("Play", "Choose actions, watch the belief move, and see what each agent would do in your place."));
  const opened = await openProblem(page, { byDefault: "tiger", keep: ["seed", "actions", "reveal", "agent"] });
  if (!opened) return;
  const { problem, env, checkModel } = opened;
  const instance = new Instance(problem, env, page.signal);
  const adviser = new Adviser(opened, page.signal, (agent) => commands.follow(agent));
  const finisher = new Finisher(env, playOn, () => {
    save();
    adviser.ask(episode, false);
  });
  const [failure, moves, update, steps] = [h("div"), stack(), stack(), stack()];
  const enqueue = inTurn(failure);
  /** @type {import("./episode.js").Episode} The one that is shown. Every command starts from it. */
  let episode;
  let savedAt = 0;

  /** @type {(script: Script) => Promise<void>} If any request fails, nothing has changed, and the command can be given again. */
  async function show(script) {
    if (episode) await checkModel();
    const next = await instance.play(script);
    const most = env.layout ? STATES_BESIDE_A_MAP : LISTED_STATES;
    const summary = await post("v1/belief/likeliest", { ...problem, history: next.history, terminated: next.last.terminated, most }, page.signal);
    if (episode && next.script.seed !== episode.script.seed) history.pushState(null, "", location.href); // Back returns to the old episode
    episode = next;
    if (!finisher.running || performance.now() - savedAt > MILLISECONDS_BETWEEN_SAVES) save();
    fill(moves, controls(episode, commands));
    fill(update, beliefUpdate(summary, episode));
    fill(steps, log(episode));
    finisher.ended = episode.ended;
    adviser.ask(episode, finisher.running);
  }

  function save() {
    const { seed, actions, reveal } = episode.script;
    remember(page, { ...problemSettings(problem), seed, actions: actions.join(","), reveal, agent: adviser.other });
    savedAt = performance.now();
  }

  /** @type {(agent: number) => Promise<void>} */
  const follow = (agent) => enqueue(async () => {
    const action = adviser.actionOf(agent, episode);
    if (action !== undefined) await show({ ...episode.script, actions: [...episode.script.actions, action] });
  });

  /** @type {(agent: number) => Promise<boolean>} */
  async function playOn(agent) {
    await adviser.answered;
    const before = episode;
    if (finisher.running) await follow(agent);
    return episode !== before && !episode.ended;
  }

  /** @type {(changes: (script: Script) => Partial<Script>) => Promise<void>} */
  function change(changes) {
    finisher.stop();
    return enqueue(() => show({ ...episode.script, ...changes(episode.script) }));
  }

  /** @type {(agent: string) => void} */
  function askAlso(agent) {
    adviser.other = agent;
    finisher.offer(adviser.agents);
    change(() => ({}));
  }

  /** @type {import("./controls.js").Commands} */
  const commands = {
    act: (action) => change(({ actions }) => ({ actions: [...actions, action] })),
    undo: () => change(({ actions }) => ({ actions: actions.slice(0, -1) })),
    restart: () => change(() => ({ seed: newSeed(), actions: [], reveal: false })),
    reveal: () => change(({ reveal }) => ({ reveal: !reveal })),
    finish: () => finisher.toggle(),
    follow: (agent) => {
      finisher.stop();
      return adviser.actionOf(agent, episode) !== undefined && follow(agent);
    },
  };

  adviser.other = page.query.get("agent") ?? "";
  finisher.offer(adviser.agents);
  await show(readScript(page.query));
  page.root.append(about(env), h("div", { class: "columns play" },
    card("", moves, failure),
    card(env.kind === "mdp" ? "Where you are" : "The belief", update),
    h("div", { id: "advice", class: "stack" },
      card("What each agent would do", adviser.choices, finisher.element, otherAgentForm(env, adviser.other, adviser.otherFailure, askAlso)),
      card("What each action is worth", adviser.values)),
    stack(policyTree(opened, page.signal), card("The episode so far", steps))));
  for (const leaving of ["click", "change"]) {
    addEventListener(leaving, () => finisher.running && save(), { capture: true, signal: page.signal }); // so that Back finds every step
  }
  listenForKeys(env, commands, page.signal);
}
