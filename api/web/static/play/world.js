// The belief on the world's map: one map while the agent's place is known, and else one for each stage.

import { actionName } from "../lib/actions.js";
import { board, cellAt, mapKey, uncertainPieces, wholePercent, windowText } from "../lib/board.js";
import { breakable, h } from "../lib/dom.js";
import { chance } from "../lib/format.js";
import { note } from "../lib/widgets.js";

/** @typedef {import("./update.js").Stage} Stage */
/** @typedef {import("./episode.js").Episode} Episode */
/** @typedef {import("../lib/board.js").MapWindow & {cells: Record<string, number>[]}} HeatMap */

const [HERE, BEFORE, END, TRUTH] = ["●", "○", "◉", "◆"];

/** @type {(map: HeatMap, stage: string) => number[]} */
const possibleCells = (map, stage) => [...map.cells.keys()].filter((cell) => map.cells[cell][stage] > 0);

/** @type {(map: HeatMap, stages: Stage[], episode: Episode) => import("../lib/dom.js").Child} Pieces belong to the last stage alone, so the heat maps have none. */
export function worldMaps(map, stages, episode) {
  const [before, now] = [possibleCells(map, "before"), possibleCells(map, "belief")];
  return [
    before.length <= 1 && now.length <= 1 ? knownPlace(map, before[0], now[0], episode) : heatMaps({ ...map, pieces: [] }, stages, episode),
    !map.whole && note(`The map shows ${windowText(map)}, around the likeliest state.`),
  ];
}

/** @type {(map: HeatMap, before: number | undefined, now: number | undefined, episode: Episode) => import("../lib/dom.js").Child} */
function knownPlace(map, before, now, { env, last, ended }) {
  const here = now ?? before; // a last step may leave the map
  const marker = (cell) => (cell === here ? (ended ? END : HERE) : cell === before && BEFORE);
  const tile = map.tiles?.[map.labels[now]];
  const reason = now === undefined ? `, by taking ${actionName(env, last.action)} there` : tile && `: ${tile.meaning.replace(/, which ends.*/, "")}`;
  const ending = last.terminated ? `where the episode ended${reason ?? ""}` : "where time ran out";
  const heat = (cell) => Math.sqrt(Math.max(...uncertainPieces(map, cell).map(({ prob }) => prob), 0));
  return h("div", { class: "world" },
    board(map, (cell, contents) => h("div", { class: "cell", "--heat": heat(cell) }, contents, marker(cell) && h("span", { class: cell === here ? "token" : "token faint" }, marker(cell))),
      { role: "img", "aria-label": "The map" }),
    mapKey(map, [here !== undefined && (ended ? [END, ending] : [HERE, "you"]), before !== undefined && before !== here && [BEFORE, "one step ago"]].filter(Boolean)));
}

/** @type {(map: HeatMap, stages: Stage[], episode: Episode) => import("../lib/dom.js").Child} */
function heatMaps(map, stages, { state, ended }) {
  const most = Math.max(...map.cells.flatMap((cell) => stages.map((stage) => stage.of(cell)))) || 1;
  const trueCell = cellAt(map, state?.place);
  const heatMap = (stage) => board(map, (cell, contents) => {
    const prob = stage.of(map.cells[cell]);
    return h("div", { class: "cell", "--heat": Math.sqrt(prob / most), title: chance(prob) }, contents,
      stage === stages.at(-1) && cell === trueCell && h("span", { class: "marker" }, TRUTH), prob >= 0.005 && h("span", { class: "amount" }, wholePercent(prob)));
  }, { role: "img", "aria-label": `${stage.title}: a heat map of the table that follows` });
  return [
    h("div", { class: `heat-maps ${map.columns > 7 && map.rows < 7 ? "wide" : ""} ${map.columns > 11 && map.rows < 3 ? "long" : ""}` },
      stages.map((stage) => h("figure", {}, h("figcaption", {}, h("strong", {}, stage.title), h("small", {}, breakable(stage.hint))), heatMap(stage)))),
    mapKey(map, trueCell < 0 ? [] : [[TRUTH, ended ? "where the episode ended" : "the true state"]]),
  ];
}
