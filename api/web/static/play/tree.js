// A whole policy, as a tree that unfolds.

import { actionLabel } from "../lib/actions.js";
import { post } from "../lib/api.js";
import { breakable, fill, h } from "../lib/dom.js";
import { count, interval, percent, showsRange } from "../lib/format.js";
import { allowedTime } from "../lib/openapi.js";
import { latest } from "../lib/tasks.js";
import { disclosure, field, note, select, stack, waiting } from "../lib/widgets.js";

/** @typedef {Record<string, any>} Tree A reply of POST /v1/explain. */
/** @typedef {import("../lib/problem.js").Env} Env */
/** @typedef {import("../lib/dom.js").Child} Child */

const DEPTH = 30;
const MOST_BRANCHES = 8;
const MOST_NAMES = 3;
const MOST_OPEN_STEPS = 12;
const LEAST_OPEN_CHANCE = 0.3;

/** @type {(prob: number) => string} A certainty goes unsaid. */
const likelihood = (prob) => ` (${percent(prob)})`.replace(" (100%)", "");

const memories = { "Its whole belief": {}, "Only its latest observation": { window: 1 }, "Its last two observations": { window: 2 }, "Two nodes": { nodes: 2 } };

/** @type {(opened: import("../lib/problem.js").Opened, signal: AbortSignal) => HTMLElement} Nothing is solved until it is opened. */
export function policyTree({ problem, env, checkModel }, signal) {
  const place = stack();
  const memory = select(Object.keys(memories), "", { id: "memory", onchange: () => grow() });
  const grow = latest(place, async (isStale) => {
    fill(place, waiting("Solving…"));
    await checkModel();
    const tree = await post("v1/explain", { ...problem, ...memories[memory.value], depth: DEPTH, timeout: allowedTime(5) }, signal);
    if (!isStale()) fill(place, outline(env, tree));
  });
  return disclosure(h("strong", {}, "The best policy, as a tree"), () => {
    grow();
    return [env.kind === "pomdp" && field("What it remembers", memory), place];
  }, { id: "policy", class: "card" });
}

/** @type {(env: Env, tree: Tree) => Child} */
function outline(env, tree) {
  const { solution, limit } = tree;
  return [
    h("p", { id: "policy-value" }, limit ? "The best with this memory is " : "The optimum is ", h("strong", {}, interval(solution)), ". ",
      !solution.converged && showsRange(solution) && "Planning was cut short: this policy earns at least the lower figure."),
    h("div", { id: "tree", class: "tree" }, branchList(env, tree, tree.start, null)),
    note("From the start, each line is what may be seen, its chance, and what the policy then does. ",
      !tree.sees_state && "In grey is what it then finds likeliest. ", "Choose a line to unfold it. ",
      `Three dots mark where the tree is cut: after ${tree.depth} steps, or at a history less likely than ${percent(tree.min_prob)}.`),
  ];
}

/** @type {(env: Env, tree: Tree, branches: Record<string, any>[], parent: Record<string, any> | null) => Child} */
function branchList(env, tree, branches, parent) {
  const items = branches.slice(0, MOST_BRANCHES).map((branch) => {
    const node = tree.nodes[branch.node];
    const line = [
      breakable(seen(branch)), " → ", env.action_names ? actionLabel(env, env.action_names.indexOf(branch.action)) : branch.action,
      branch.action_prob < 1 && ` (drawn ${percent(branch.action_prob)}${!node && branch.observations.length > 1 ? " on average" : ""})`,
      (!node || node.cut) && " …",
      node && [" ", h("small", {}, remarks(tree, branch, node, parent))],
    ];
    if (!node || node.cut || node.branches.length === 0) return h("div", { class: "leaf" }, line);
    const open = !branch.repeats && node.prob >= LEAST_OPEN_CHANCE && node.step < MOST_OPEN_STEPS;
    return disclosure(line, () => branchList(env, tree, node.branches, node), { open });
  });
  return [items, branches.length > MOST_BRANCHES && h("small", { class: "leaf" }, `and ${count(branches.length - MOST_BRANCHES)} more`)];
}

/** @type {(branch: Record<string, any>) => string} */
function seen({ observations, more_observations: unlisted = 0, prob, action_prob: drawn }) {
  const more = observations.length + unlisted - MOST_NAMES;
  return `${observations.slice(0, MOST_NAMES).join(" or ")}${more > 0 ? ` or ${more} more` : ""}${likelihood(prob / drawn)}`;
}

/** @type {(tree: Tree, branch: Record<string, any>, node: Record<string, any>, parent: Record<string, any> | null) => string} Of the belief, it gives what has changed. */
function remarks({ variables, sees_state: seesState }, branch, node, parent) {
  const likeliest = (at, name) => {
    const [value, prob] = Object.entries(at?.belief[name] ?? {}).sort(([, a], [, b]) => b - a)[0] ?? [];
    return value && `${variables.length > 1 ? `${name}: ` : ""}${value}${likelihood(prob)}`;
  };
  const changed = seesState || !parent ? [] : variables.filter((name) => likeliest(node, name) !== likeliest(parent, name));
  const ending = node.ends > 0 && `the episode ends${likelihood(node.ends)}`;
  return [...changed.slice(0, MOST_NAMES).map((name) => likeliest(node, name)), ending, branch.repeats && `as at step ${node.step + 1}`].filter(Boolean).join(" · ");
}
