// Turns numbers and names into text.

const SMALLEST_DECIMAL = 1e-3;
const ROUNDING_ERROR = 1e-12;
const PLANNING_ERROR = 5e-6; // a few times the planners' default precision

/** @type {(value: number | string) => string} */
const typeset = (value) => String(value).replaceAll("-", "−");

/** @type {(value: number | null | undefined, places?: number) => string} Unless `places` is given, a small value keeps three digits. */
export function number(value, places) {
  if (value == null || Number.isNaN(value)) return "–";
  const size = Math.abs(value);
  if (size === Infinity) return value < 0 ? "−∞" : "∞";
  if (size >= 1e9) return typeset(value.toExponential(3));
  if (places === undefined && size < SMALLEST_DECIMAL && size > ROUNDING_ERROR) return typeset(value.toExponential(2));
  const digits = size.toFixed(Math.min(places ?? 4, size < 1e4 ? 4 : 1));
  return value < 0 && Number(digits) !== 0 ? `−${digits}` : digits;
}

/** @type {(value: number) => string} Without trailing zeros, for a model's own figures. */
export const plain = (value) => typeset(Number(Math.abs(value) < 1 ? value.toPrecision(4) : value.toFixed(4)));

/** @type {(value: number) => string} Likewise, as in 5e−6. */
export const scientific = (value) => typeset(Number(value.toPrecision(10)).toExponential().replace("+", ""));

/** @type {(value: number) => string} A small chance never shows as none. */
export const chance = (value) => (value > 0 && value < 5e-5 ? typeset(value.toExponential(0)) : number(value, 4));

/** @type {(share: number) => string} Only a certainty shows as 100%. */
export const percent = (share) => (share >= 0.9995 && share < 1 - ROUNDING_ERROR ? ">99.9%" : `${typeset(Number((100 * share).toPrecision(3)))}%`);

/** @type {(ends: (number | null)[]) => string} The server gives null for an end that is infinite or unknown. */
export const between = ([lower, upper]) => (lower == null && upper == null ? "not finite, or unknown" : `${number(lower ?? -Infinity)} to ${number(upper ?? Infinity)}`);

/** @type {(bounds: {lower: number | null, upper: number | null}) => string} One number only if the ends are too close to show apart. */
export function interval({ lower, upper }) {
  const [width, middle] = [(upper ?? Infinity) - (lower ?? -Infinity), (lower + upper) / 2];
  if (width < PLANNING_ERROR && lower < ROUNDING_ERROR && upper > -ROUNDING_ERROR) return number(0);
  if (width < Infinity && number(lower) === number(upper)) return number(middle);
  return width < (Math.abs(middle) < SMALLEST_DECIMAL ? Math.abs(middle) / 200 : 5e-5) ? number(middle) : between([lower, upper]);
}

/** @type {(bounds: {lower: number | null, upper: number | null}) => boolean} Whether its interval shows two ends. */
export const showsRange = (bounds) => interval(bounds) === between([bounds.lower, bounds.upper]);

/** @type {(amount: number, noun?: string) => string} */
export const count = (amount, noun = "") => `${amount.toLocaleString("en")} ${noun}${noun && amount !== 1 ? "s" : ""}`.trim();

/** @type {(time: string) => string} */
export const moment = (time) => new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });

/** @type {(text: string) => string} A first word such as end_at is a name, and keeps its case. */
export const sentence = (text) => text.replace(/^[a-z](?=[a-z']*[ ,])/, (letter) => letter.toUpperCase()) + (/[.?!]$/.test(text) ? "" : ".");

/** @type {(names: string[] | undefined, index: number) => string} A large space comes without its names. */
export const nameOf = (names, index) => names?.[index] ?? String(index);

/** @type {(env: {discount: number | null, horizon: number | null}) => string} */
export const objective = ({ discount, horizon }) => `${discount == null ? "no discount" : `discount ${discount}`}, ${horizon ? `horizon ${count(horizon)}` : "no horizon"}`;
