// The command line that gives what the page shows.
import { patternFor } from "../web/patterns.js";
import { givenValue, isGiven } from "./data.js";
import { FILTER_FLAGS, FILTER_PATTERNS, LANE_KINDS, isComparing, timeText } from "./state.js";

/** @import { Data } from "./data.js" */
/** @import { Span, State } from "./state.js" */

/** @typedef {[string, string | null]} Option */

/**
 * @param {string} word
 * @returns {string} for sh(1)
 */
function quoted(word) {
	return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

/**
 * A span that reaches an end of the page has the bound that the page has there.
 * @param {Data} data
 * @param {Span} span
 * @param {string} prefix
 * @returns {Option[]}
 */
function spanOptions(data, span, prefix) {
	const own = baseHasOwnSpan(data) ? prefix : "";
	const side = data.sides[prefix === "" ? 0 : data.sides.length - 1];
	const [from, to] = span.map((slice) => slice * data.step / 1e9);
	const first = span[0] > data.first && from > side.from ? timeText(data, span[0]) :
		givenValue(data, `${own}from`) ?? (prefix === "" ? undefined : timeText(data, 0));
	const given = givenValue(data, `${own}to`);
	const last = span[1] < data.end && (!given || to < side.to) ? timeText(data, span[1]) : given;

	return /** @type {Option[]} */ ([[`${prefix}from`, first], [`${prefix}to`, last]])
		.filter(([, value]) => value !== undefined);
}

/**
 * @param {Data} data
 * @returns {boolean} whether the page was made with --base-from or --base-to
 */
export function baseHasOwnSpan(data) {
	return isGiven(data, "base-from") || isGiven(data, "base-to");
}

/**
 * A list has commas between its patterns, so a name's own become wildcards.
 * @param {Data} data
 * @param {State} state
 * @returns {Option[]}
 */
function selectorsOf(data, state) {
	return [
		...state.span ? spanOptions(data, state.span, "") : [],
		...state.base ? spanOptions(data, state.base, "base-") : [],
		...LANE_KINDS.filter((kind) => state[kind].length > 0).map((kind) => /** @type {Option} */ (
			[kind, state[kind].map((key) => key.replace(/[,*[\\]|^ | $/g, "?")).join(",")])),
	];
}

/**
 * @param {State} state
 * @param {string} name of the function whose calls or lines are shown
 * @returns {Option[]}
 */
function viewOptions(state, name) {
	if (state.view === "calls" || state.view === "lines")
		return [[state.view === "calls" ? "callers" : "annotate", patternFor(name)]];
	if (state.view === "table")
		return [];
	return state.reverse ? [["reverse", null], ["output", "flame.svg"]] : [["output", "flame.svg"]];
}

/**
 * @param {Data} data
 * @param {State} state
 * @param {string} name as for viewOptions()
 * @returns {string}
 */
export function commandOf(data, state, name) {
	const isInverted = isGiven(data, "invert");
	/** @type {Option[]} */
	const chosen = selectorsOf(data, state);

	if (isInverted && (chosen.length > 0 || data.series.length > 1))
		return "# No one command gives this, since the page was made with --invert.";
	if (!isInverted)
		chosen.unshift(["event", state.event]);
	for (const key of [...FILTER_FLAGS, ...FILTER_PATTERNS])
		if (state[key])
			chosen.push([key, state[key] === true ? null : state[key]]);
	if (isComparing(data, state))
		chosen.push(["measure", state.measure]);
	const kept = data.arguments.filter(([option]) => !chosen.some(([other]) => other === option));

	return ["pmcgraph", ...[...kept, ...chosen, ...viewOptions(state, name)].flatMap(([option, value]) => [
		...option === null ? [] : [`--${option}`],
		...value === null ? [] : [quoted(option === null && /^-./.test(value) ? `./${value}` : value)],
	])].join(" ");
}
