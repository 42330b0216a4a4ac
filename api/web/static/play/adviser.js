// Asks the agents about each new position, and shows their answers.

import { ApiError, post } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { allowedTime, defaultAgents } from "../lib/openapi.js";
import { failureNote, latest } from "../lib/tasks.js";
import { note, stack, waiting } from "../lib/widgets.js";
import { actionValues, agentChoices } from "./advice.js";

/** @typedef {import("./episode.js").Episode} Episode */

/**
 * The first advice waits this many seconds, unless planning converges. Later advice gets
 * less, since the server's cache answers it with the first one's longer solve.
 * @type {(env: import("../lib/problem.js").Env, first: boolean) => number}
 */
const planningTime = (env, first) => allowedTime(env.states > 5000 ? 12 : 4) / (first ? 1 : 3);

export class Adviser {
  choices = h("ul", { id: "agents", class: "agents" });
  values = stack(waiting("Planning…"));
  otherFailure = h("div");
  /** An agent to ask beside the usual ones, or nothing. */
  other = "";
  /** @type {Promise<void>} Settles once the latest question has its answer. */
  answered;
  /** @type {{episode: Episode, decision: Record<string, any> | null} | null} */
  #advice = null;
  /** @type {Episode} */
  #episode;
  #first = true;
  #quick = false;
  #refresh = latest(this.values, async (isStale) => {
    const episode = this.#episode;
    const decision = episode.ended ? null : await this.#decide(episode);
    await this.checkModel();
    if (isStale()) return;
    this.#advice = { episode, decision };
    fill(this.choices, agentChoices(episode.env, this.agents, decision, this.follow));
    fill(this.values, decision ? actionValues(episode.env, decision) : note("Nothing is left to decide. Undo the last step, or start a new episode."));
  });

  /** @param {import("../lib/problem.js").Opened} opened @param {AbortSignal} signal @param {(agent: number) => unknown} follow */
  constructor({ problem, checkModel }, signal, follow) {
    Object.assign(this, { problem, checkModel, signal, follow });
  }

  /** @returns {string[]} */
  get agents() {
    return [...defaultAgents(), this.other].filter(Boolean);
  }

  /** @type {(episode: Episode, hurried: boolean) => void} In a hurry, no time goes into intervals that the last decision failed to close. */
  ask(episode, hurried) {
    if (!this.#advice) fill(this.choices, agentChoices(episode.env, this.agents, null, this.follow));
    this.#episode = episode;
    this.#quick = hurried && this.#advice?.decision?.converged === false;
    this.answered = this.#refresh();
  }

  /** @type {(agent: number, episode: Episode) => number | undefined} Advice holds only for the episode that it was given on. */
  actionOf(agent, episode) {
    return this.#advice?.episode === episode ? this.#advice.decision?.agents[agent]?.index : undefined;
  }

  /** @type {(episode: Episode) => Promise<Record<string, any>>} If the other agent cannot answer, the usual ones still do. */
  async #decide({ env, history, script }) {
    const request = { ...this.problem, history, seed: script.seed, quick: this.#quick, timeout: planningTime(env, this.#first) };
    const decide = (agents) => post("v1/decide", { ...request, agents }, this.signal);
    let refusal = null;
    const decision = await decide(this.agents).catch((error) => {
      if (!(this.other && error instanceof ApiError)) throw error;
      refusal = error;
      return decide(defaultAgents());
    });
    fill(this.otherFailure, refusal && failureNote(refusal));
    this.#first = false;
    return decision;
  }
}
