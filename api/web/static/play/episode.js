// An episode so far. Its seed and actions decide it, so it can always be replayed.

/** @typedef {{action: number, observation: number, reward: number, terminated: boolean, truncated: boolean, info: Record<string, any>, name: string}} Step */
/** @typedef {{seed: number, actions: number[], reveal: boolean}} Script */

export class Episode {
  /** @type {Record<string, any> | null} The true state's description, if it is known. */
  state = null;

  /** @param {import("../lib/problem.js").Env} env @param {Script} script @param {Step} first What reset returned. @param {Step[]} steps */
  constructor(env, script, first, steps) {
    Object.assign(this, { env, script: { ...script, actions: steps.map(({ action }) => action) }, first, steps });
  }

  /** @returns {Step} */
  get last() {
    return this.steps.at(-1) ?? this.first;
  }

  /** @returns {boolean} */
  get ended() {
    return Boolean(this.last.terminated || this.last.truncated);
  }

  /** @returns {number[]} The discounted return after each step. */
  get returns() {
    let total = 0;
    return this.steps.map(({ reward }, t) => {
      total += this.env.discount ** t * reward;
      return total;
    });
  }

  /** As the API takes it. */
  get history() {
    return { first_observation: this.first.observation, steps: this.steps.map(({ action, observation }) => ({ action, observation })) };
  }

  /** @type {(action: number) => boolean} True of any action where there is no mask. */
  inMask(action) {
    return Boolean(this.last.info?.action_mask?.[action] ?? true);
  }

  /** @type {(action: number) => boolean} */
  offers(action) {
    return !this.ended && action < this.env.actions && (this.env.mask !== "enforced" || this.inMask(action));
  }
}
