// An episode on the server. Its seed and actions decide it, so it can always be replayed.

import { envPath } from "../lib/address.js";
import { get, post, remove } from "../lib/api.js";

/** @typedef {{action: number, observation: number, reward: number, terminated: boolean, truncated: boolean, info: Record<string, any>, name?: string}} Step */
/** @typedef {{seed: number, actions: number[], reveal: boolean}} Script */

export class Episode {
  /** @type {Script} */
  script;
  /** @type {Step} What reset returned. */
  first;
  /** @type {Step[]} */
  steps = [];
  /** @type {Record<string, any> | null} The true state's description, if it is known. */
  state = null;
  #path = "";

  /** @param {import("../lib/address.js").Problem} problem @param {import("../lib/problem.js").Env} env @param {AbortSignal} signal */
  constructor(problem, env, signal) {
    Object.assign(this, { problem, env, signal });
    signal.addEventListener("abort", () => this.#close());
  }

  /** @returns {Step} */
  get last() {
    return this.steps.at(-1) ?? this.first;
  }

  /** @returns {boolean} */
  get ended() {
    return Boolean(this.last.terminated || this.last.truncated);
  }

  /** The steps that the belief has followed: it conditions on the episode going on. */
  get history() {
    const steps = this.steps.filter((step) => !step.terminated).map(({ action, observation }) => ({ action, observation }));
    return { first_observation: this.first.observation, steps };
  }

  /** @type {(action: number) => boolean} */
  offers(action) {
    return !this.ended && (this.env.mask !== "enforced" || Boolean(this.last.info.action_mask[action]));
  }

  /**
   * Plays a script, as far as its actions are on offer. Until it asks to reveal, the
   * instance is a hidden one, so the true state does not even reach the browser.
   * @type {(script: Script) => Promise<void>}
   */
  async play(script) {
    const continues = this.#path && script.seed === this.script.seed && script.reveal === this.script.reveal &&
      this.steps.every((step, i) => step.action === script.actions[i]);
    try {
      if (!continues) await this.#restart(script);
      for (const action of script.actions.slice(this.steps.length)) {
        if (!this.offers(action)) break;
        this.steps.push(await this.#named({ action, ...(await post(`${this.#path}/step`, { action }, this.signal)) }));
      }
    } catch (error) {
      this.#close(); // the next try replays, which also outlives an expired instance
      throw error;
    }
    this.script = { ...script, actions: this.steps.map((step) => step.action) };
    const state = this.env.kind === "mdp" ? this.last.observation : this.last.info?.state;
    this.state = state === undefined ? null : await this.#describe(state);
  }

  /** @type {(script: Script) => Promise<void>} */
  async #restart({ seed, reveal }) {
    this.#close();
    this.#path = `v1/instances/${(await post("v1/instances", { ...this.problem, reveal_state: reveal })).id}`;
    this.first = await this.#named(await post(`${this.#path}/reset`, { seed }, this.signal));
    this.steps = [];
  }

  /** @type {(step: Step) => Promise<Step>} */
  async #named(step) {
    const listed = this.env.observation_names?.[step.observation];
    const name = listed ?? (this.env.kind === "mdp" ? (await this.#describe(step.observation)).name : String(step.observation));
    return { ...step, name };
  }

  /** @type {(state: number) => Promise<Record<string, any>>} */
  #describe(state) {
    return get(envPath(this.problem, `/states/${state}`), this.signal);
  }

  #close() {
    if (this.#path) remove(this.#path).catch(() => {}); // it expires anyway
    this.#path = "";
  }
}
