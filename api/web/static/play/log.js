// The steps of an episode, latest first.

import { actionLabel } from "../lib/actions.js";
import { breakable } from "../lib/dom.js";
import { number, plain } from "../lib/format.js";
import { note, table } from "../lib/widgets.js";

const MOST_STEPS = 50;

/** @type {(episode: import("./episode.js").Episode) => import("../lib/dom.js").Child} */
export function log({ env, steps, returns }) {
  if (steps.length === 0) return note("No steps yet. The address of this page will replay whatever you do.");
  const latest = [...steps.entries()].slice(-MOST_STEPS).reverse();
  const rows = latest.map(([t, { action, name, reward }]) => [t + 1, actionLabel(env, action), breakable(name), plain(reward), number(returns[t])]);
  return [
    table("lllrr", ["Step", "Action", env.kind === "mdp" ? "Reached" : "Saw", "Reward", "Return"], rows, { id: "log" }),
    note(steps.length > MOST_STEPS && `These are the latest ${MOST_STEPS} steps. `, env.discount < 1 && "The return is discounted. ",
      env.kind === "pomdp" && "The belief learns from observations, and from rewards only if Options says that they are observed."),
  ];
}
