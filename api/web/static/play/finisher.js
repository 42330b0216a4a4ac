// Lets an agent play on, step by step, until the episode ends or the reader stops it.

import { pause } from "../lib/connection.js";
import { fill, h } from "../lib/dom.js";
import { singly } from "../lib/tasks.js";
import { button } from "../lib/widgets.js";

const MOST_STEPS = 1000;
// The first steps go slowly enough to be watched.
const WATCHED_STEPS = 20;
const WATCHED_MILLISECONDS = 200;

export class Finisher {
  /** @type {object | null} It stands for the run that is under way. */
  #run = null;
  #agent = h("select", { id: "finisher", "aria-label": "The agent that finishes the episode" });
  #button = button("", singly(() => { this.toggle(); }), { id: "finish" });
  element = h("div", { class: "finisher" }, this.#agent, this.#button);

  /**
   * @param {import("../lib/problem.js").Env} env
   * @param {(agent: number) => Promise<boolean>} step Says whether another step can follow.
   * @param {() => void} onStop
   */
  constructor({ terminates, horizon }, step, onStop) {
    Object.assign(this, { step, onStop, label: terminates || horizon ? "Finish the episode" : "Play on" });
    this.#button.textContent = this.label;
  }

  /** @returns {boolean} */
  get running() {
    return this.#run !== null;
  }

  /** @type {(agents: string[]) => void} */
  offer(agents) {
    fill(this.#agent, agents.map((agent) => h("option", {}, agent)));
  }

  /** @param {boolean} ended */
  set ended(ended) {
    this.#button.ariaDisabled = ended || null;
  }

  async toggle() {
    if (this.running || this.#button.ariaDisabled) return this.stop();
    const run = {};
    this.#run = run;
    this.#button.textContent = "Stop";
    for (let steps = 0; this.#run === run && steps < MOST_STEPS && (await this.step(this.#agent.selectedIndex)); steps++) {
      if (steps < WATCHED_STEPS) await pause(WATCHED_MILLISECONDS);
    }
    if (this.#run === run) this.stop();
  }

  stop() {
    if (!this.running) return;
    this.#run = null;
    this.#button.textContent = this.label;
    this.onStop();
  }
}
