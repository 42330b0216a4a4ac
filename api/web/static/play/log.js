// The steps of an episode, latest first.

import { actionLabel } from "../lib/actions.js";
import { number, plain } from "../lib/format.js";
import { note, table } from "../lib/widgets.js";

const MOST_STEPS = 50;

/** @type {(episode: import("./episode.js").Episode) => import("../lib/dom.js").Child} */
export function log({ env, steps }) {
  if (steps.length === 0) return note("No steps yet. The address of this page will replay whatever you do.");
  let total = 0;
  const rows = steps.map(({ action, name, reward }, t) => {
    total += env.discount ** t * reward;
    return [t + 1, actionLabel(env, action), name, plain(reward), number(total)];
  });
  return [
    table("lllrr", ["Step", "Action", env.kind === "mdp" ? "Reached" : "Saw", "Reward", "Return"], rows.slice(-MOST_STEPS).reverse(), { id: "log" }),
    note("The return is discounted. ", env.kind === "pomdp" && "The belief learns from observations, and from rewards only if Options says that they are observed."),
  ];
}
