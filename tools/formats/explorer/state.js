// All that the reader has chosen, and its form in the address.

/** @import { Data } from "./data.js" */

/** @typedef {[number, number]} Span slices, from the first until the second */

/** @typedef {"cpu" | "process" | "pid" | "tid"} LaneKind as the option that selects by it */

/**
 * Most members are named as the options of pmcgraph.
 * @typedef {Record<LaneKind, string[]> & Choices} State
 */

/**
 * @typedef {object} Choices
 * @property {string} event
 * @property {Span | null} span
 * @property {Span | null} base
 * @property {Span | null} window of the timeline
 * @property {LaneKind} lanes
 * @property {boolean} no-idle
 * @property {boolean} hide-kernel
 * @property {boolean} hide-user
 * @property {string} focus
 * @property {string} ignore
 * @property {string} hide
 * @property {string} search
 * @property {string} measure
 * @property {string} view
 * @property {string} func the index of the function whose calls and lines are shown
 * @property {string[]} zoom the functions from the root to a box
 * @property {boolean} reverse
 * @property {boolean} upwards
 * @property {boolean} base-widths
 * @property {string} sort
 */

/**
 * What every part of the page works with.
 * @typedef {object} Page
 * @property {Data} data
 * @property {State} state
 * @property {(changes: Partial<State>, replaces?: boolean) => void} update
 * @property {(text: string) => void} tell shows it in the status line
 */

/** @type {LaneKind[]} */
export const LANE_KINDS = ["cpu", "process", "pid", "tid"];

/** The filters, by whether their options take a pattern. */
export const FILTER_FLAGS = /** @type {const} */ (["no-idle", "hide-kernel", "hide-user"]);
export const FILTER_PATTERNS = /** @type {const} */ (["focus", "ignore", "hide"]);

/**
 * @param {Data} data
 * @returns {State}
 */
function defaultState(data) {
	return {
		event: data.series[0].event, span: null, base: null, window: null, lanes: "cpu",
		cpu: [], process: [], pid: [], tid: [],
		"no-idle": false, "hide-kernel": false, "hide-user": false, focus: "", ignore: "", hide: "",
		search: "", measure: data.measure, view: "flame", func: "", zoom: [],
		reverse: false, upwards: false, "base-widths": false, sort: "",
	};
}

/**
 * As --from and --to take it.
 * @param {Data} data
 * @param {number} slice
 * @returns {string}
 */
export function timeText(data, slice) {
	return data.isInTicks ? `${slice * data.step}t` :
		`${(slice * data.step / 1e9).toFixed(9).replace(/\.?0+$/, "")}s`;
}

/**
 * @param {Data} data
 * @param {number} slices
 * @returns {string}
 */
export function lengthText(data, slices) {
	const length = slices * data.step;

	return data.isInTicks ? `${length} ticks` : length < 1e9 ? `${length / 1e6} ms` : `${length / 1e9} s`;
}

/**
 * @param {Data} data
 * @param {string} text
 * @returns {number} the nearest bound of a slice, or NaN
 */
export function sliceOfText(data, text) {
	/** @type {Record<string, number>} */
	const units = { "": data.isInTicks ? 1 : 1e9, t: 1, ns: 1, us: 1e3, ms: 1e6, s: 1e9, m: 6e10, min: 6e10 };
	const [, number, unit] = text.trim().toLowerCase().match(/^(\d+\.?\d*|\.\d+) *([a-z]*)$/) ?? [];
	const slice = Math.round(Number(number) * units[unit] / data.step);

	return Math.min(data.end, Math.max(data.first, slice));
}

/**
 * @param {Data} data
 * @param {string} hash
 * @returns {State} in which what is not valid has its default
 */
export function readState(data, hash) {
	const parameters = new URLSearchParams(hash);
	const defaults = defaultState(data);
	const state = /** @type {State} */ (Object.fromEntries(Object.entries(defaults).map(([key, value]) => {
		if (Array.isArray(value))
			return [key, parameters.getAll(key)];
		if (value !== null)
			return [key, typeof value === "boolean" ? parameters.has(key) : parameters.get(key) ?? value];
		const span = (parameters.get(key) ?? "").split("-").map((text) => sliceOfText(data, text));

		return [key, span.length === 2 && span[0] < span[1] ? span : null];
	})));

	if (!data.series.some((series) => series.event === state.event))
		state.event = defaults.event;
	if (!LANE_KINDS.includes(state.lanes))
		state.lanes = defaults.lanes;
	if (!["share", "total", "per-second"].includes(state.measure))
		state.measure = defaults.measure;
	return state;
}

/**
 * @param {Data} data
 * @param {State} state
 * @returns {string}
 */
export function hashOf(data, state) {
	const parameters = new URLSearchParams();

	for (const [key, usual] of Object.entries(defaultState(data))) {
		const value = state[/** @type {keyof State} */ (key)];

		if (Array.isArray(value) && usual === null)
			parameters.set(key, value.map((slice) => timeText(data, Number(slice))).join("-"));
		else if (Array.isArray(value))
			value.forEach((item) => parameters.append(key, String(item)));
		else if (value !== usual)
			parameters.set(key, value === true ? "1" : String(value));
	}
	return `#${parameters}`;
}

/**
 * @param {Data} data
 * @param {State} state
 * @returns {boolean}
 */
export function isComparing(data, state) {
	return data.sides.length > 1 || state.base !== null;
}

/**
 * @param {Data} data
 * @param {State} state
 * @returns {number} of the event, in the logs that are not the base
 */
export function seriesOf(data, state) {
	return data.series.findIndex((series) => series.event === state.event);
}
