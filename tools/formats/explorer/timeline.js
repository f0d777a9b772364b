// The timeline: an axis, the chosen lanes together, and each lane.
import { button, byId, make } from "../web/dom.js";
import { counted, sizeInWords } from "../web/figures.js";
import { shorten } from "../web/names.js";
import {
	LAYERS, countLayers, gridOf, laneInputs, lanesOf, layersByColumn, layersBySlice, roundUp, spanOfColumns, sumOfLayers, windowOf,
} from "./activity.js";
import { colourCalled, paintOn, swatches } from "./canvas.js";
import { remember } from "./data.js";
import { enableDrag } from "./drag.js";
import { momentsOf } from "./moments.js";
import { lengthText, seriesOf, timeText } from "./state.js";
import { treeOf } from "./tree.js";

/** @import { Grid, Lane } from "./activity.js" */
/** @import { Data } from "./data.js" */
/** @import { Moment } from "./moments.js" */
/** @import { Page, Span } from "./state.js" */

/** In pixels. */
const AXIS_HEIGHT = 15;
const OVERVIEW_HEIGHT = 30;
const LANES_HEIGHT = 160;
const TICK_DISTANCE = 70;

/**
 * @typedef {object} Strip
 * @property {string} label
 * @property {Float64Array} counts by column and layer
 * @property {number} most that fills the height
 * @property {number} height
 * @property {Moment[]} moments
 * @property {Lane} [lane]
 */

/**
 * @param {Data} data
 * @param {Span} span
 * @returns {string}
 */
export function spanText(data, span) {
	return `${timeText(data, span[0])} to ${timeText(data, span[1])}`;
}

/**
 * @param {Page} page
 * @param {number} count
 * @returns {string}
 */
export function activityText({ data, state }, count) {
	return data.series[seriesOf(data, state)].isOfBytes ? sizeInWords(count) : counted(count, "sample");
}

/**
 * @param {Span} window
 * @param {number} slice
 * @returns {number} from 0 to 1
 */
function positionIn(window, slice) {
	return (slice - window[0]) / (window[1] - window[0]);
}

/**
 * @param {Page} page
 * @param {HTMLCanvasElement} canvas
 * @param {Span} window
 * @param {number} width
 * @returns {void}
 */
function paintAxis(page, canvas, window, width) {
	const context = paintOn(canvas, width, AXIS_HEIGHT);
	const length = roundUp((window[1] - window[0]) * TICK_DISTANCE / width);

	context.fillStyle = colourCalled("faint");
	context.font = "10px system-ui, sans-serif";
	for (let slice = Math.ceil(window[0] / length) * length; slice < window[1]; slice += length) {
		const x = Math.round(width * positionIn(window, slice));

		context.fillRect(x, 2, 1, AXIS_HEIGHT);
		context.fillText(timeText(page.data, slice), x + 3, 11);
	}
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Strip} strip
 * @param {(slice: number) => number} xOf
 * @returns {void}
 */
function paintMoments(context, strip, xOf) {
	context.globalAlpha = 1;
	context.fillStyle = context.strokeStyle = colourCalled("ink");
	context.lineWidth = 2;
	for (const moment of strip.moments) {
		const [left, right] = moment.span.map(xOf);

		context.strokeRect(left - 2, 1, right - left + 4, strip.height - 3);
		context.fill(new Path2D(`M${left - 12} ${strip.height / 2 - 6}l8 5.5l-8 5.5z`));
	}
}

/**
 * While there is a search, all but its matches are pale.
 * @param {CanvasRenderingContext2D} context
 * @param {Strip} strip
 * @param {Grid} grid
 * @param {{width: number, colours: string[], isPale: boolean}} look
 * @returns {void}
 */
function paintStrip(context, strip, grid, { width, colours, isPale }) {
	/** @type {(slice: number) => number} */
	const xOf = (slice) => Math.round(width * positionIn(grid.window, slice));
	const bottoms = new Float64Array(grid.count).fill(strip.height - 1);

	context.fillStyle = colours[LAYERS.length];
	context.fillRect(0, 0, width, strip.height - 1);
	LAYERS.forEach((_, layer) => {
		context.fillStyle = colours[layer];
		context.globalAlpha = isPale && layer > 0 ? 0.3 : 1;
		for (let column = 0; column < grid.count; column++) {
			const count = strip.counts[column * LAYERS.length + layer];
			const height = Math.max(count / strip.most * (strip.height - 2), layer === 0 ? 2 : 0.5);
			const left = xOf((grid.first + column) * grid.length);

			if (count > 0)
				context.fillRect(left, bottoms[column] -= height, xOf((grid.first + column + 1) * grid.length) - left, height);
		}
	});
	if (strip.moments.length > 0)
		paintMoments(context, strip, xOf);
}

/**
 * @param {Page} page
 * @param {Span | null} span
 * @param {boolean} isBase
 * @returns {void}
 */
function placeOverlay({ data, state }, span, isBase) {
	const overlay = /** @type {HTMLElement} */ (byId("overlays").children[Number(isBase)]);
	const [left, right] = (span ?? [0, 0]).map((slice) => 100 * positionIn(windowOf(data, state), slice));

	overlay.hidden = span === null;
	overlay.style.cssText = `left: ${left}%; width: ${right - left}%`;
}

/**
 * @param {Page} page
 * @param {Lane} lane
 * @returns {void}
 */
function toggleLane(page, lane) {
	const chosen = page.state[page.state.lanes];

	if (lane.key === "")
		page.tell("The log does not name these processes. Choose them among the lanes by process.");
	else
		page.update({ [page.state.lanes]: chosen.includes(lane.key) ? chosen.filter((key) => key !== lane.key) : [...chosen, lane.key] });
}

/**
 * @param {Page} page
 * @param {Strip} strip
 * @param {Grid} grid
 * @param {{width: number, colours: string[], isPale: boolean}} look
 * @returns {HTMLElement}
 */
function makeStrip(page, strip, grid, look) {
	const { lane } = strip;
	const canvas = make("canvas", { "aria-hidden": true });
	const click = lane ? () => toggleLane(page, lane) : () => page.update({ span: null });
	/** @type {(x: number) => number} */
	const columnAt = (x) =>
		Math.floor((grid.window[0] + x / canvas.clientWidth * (grid.window[1] - grid.window[0])) / grid.length) - grid.first;
	/** @type {(x: number) => Span} */
	const spanAt = (x) => spanOfColumns(grid, columnAt(x), columnAt(x) + 1);

	paintStrip(paintOn(canvas, look.width, strip.height), strip, grid, look);
	enableDrag(page, canvas, { spanAt, click,
		preview: (span, isBase) => placeOverlay(page, span, isBase),
		describe: (x) => `${strip.label}, ${spanText(page.data, spanAt(x))}: ${activityText(page, sumOfLayers(strip.counts, columnAt(x)))}` });
	return make("div", { class: "strip" },
		lane ? button(lane.label, click, { id: `lane-${lane.key}`, title: lane.label }) : make("span", {}, strip.label), canvas);
}

/**
 * @param {Float64Array} counts
 * @returns {number} the greatest of a column
 */
export function mostIn(counts) {
	let most = 0;

	for (let column = 0; column < counts.length / LAYERS.length; column++)
		most = Math.max(most, sumOfLayers(counts, column));
	return most;
}

/**
 * @param {Page} page
 * @param {Grid} grid
 * @returns {Strip[]}
 */
function overviewStrips({ data, state }, grid) {
	const series = data.sides.length > 1 ? [0, 1] : [seriesOf(data, state)];
	const counts = series.map((index) => layersByColumn(layersBySlice(data, state, index), grid));

	return counts.map((own, index) => ({ label: index === 0 ? "together" : "base", counts: own,
		most: Math.max(...counts.map(mostIn)), height: OVERVIEW_HEIGHT, moments: [] }));
}

/**
 * @param {Page} page
 * @param {Grid} grid
 * @returns {Strip[]}
 */
function laneStrips({ data, state }, grid) {
	const series = seriesOf(data, state);
	const set = lanesOf(data, state, series);
	const counts = countLayers(data, state, set, grid);
	const size = grid.count * LAYERS.length;
	const most = mostIn(counts);
	const least = matchMedia("(pointer: coarse)").matches ? 24 : 14;

	return set.all.map((lane, index) => ({ label: lane.label, lane, most,
		counts: counts.subarray(index * size, (index + 1) * size),
		height: Math.max(least, Math.min(26, Math.floor(LANES_HEIGHT / set.all.length))),
		moments: momentsOf(data, state, series).filter((moment) => moment.lane === index) }));
}

/**
 * @param {Page} page
 * @param {Moment} moment
 * @param {Lane} lane
 * @returns {HTMLElement}
 */
function momentButton(page, moment, lane) {
	const { data, state } = page;
	const func = treeOf(data, state).rows.all[moment.row];
	const what = !func ? "no samples" :
		`${Math.round(100 * moment.share)}% in ${shorten(func.name, func.parts, 40)}, usually ${(100 * moment.usual).toFixed(1)}%`;

	// What held a silent lane up shows in the others.
	return button(`\u25b6 ${lane.label}, ${spanText(data, moment.span)}: ${what}`, () => page.update({
		span: moment.span, zoom: [], [state.lanes]: func && lane.key !== "" ? [lane.key] : [], func: func ? `${moment.row}` : "",
	}), { id: `moment-${moment.lane}-${moment.span[0]}` });
}

/**
 * Where samples are few, narrow columns would show only their gaps.
 * @param {Page} page
 * @param {number} width
 * @returns {Grid}
 */
function timelineGrid({ data, state }, width) {
	const window = windowOf(data, state);
	const samples = data.starts[window[1] - data.first] - data.starts[window[0] - data.first]; // or more

	return gridOf(window, roundUp((window[1] - window[0]) / Math.min(width / 2, Math.max(40, samples / 16))));
}

/**
 * @param {Page} page
 * @returns {void}
 */
export function showTimeline(page) {
	const { data, state } = page;
	const holder = byId("timeline");
	const set = lanesOf(data, state, seriesOf(data, state));
	const width = Math.max(50, holder.offsetWidth - parseInt(getComputedStyle(holder).getPropertyValue("--label")));
	const grid = timelineGrid(page, width);
	const look = { width, colours: [...LAYERS, "shade"].map(colourCalled), isPale: state.search !== "" };
	const inputs = [laneInputs(data, state), state.search, look];
	const lanes = remember("lane strips", inputs, () => {
		const strips = laneStrips(page, grid).map((strip) => makeStrip(page, strip, grid, look));
		const moments = momentsOf(data, state, seriesOf(data, state));

		holder.replaceChildren(make("div", { id: "strips" }, make("div", { id: "overview" }), ...strips,
			make("div", { id: "overlays" }, make("div"), make("div", { class: "base" }))));
		byId("moments").replaceChildren(...moments.length > 0 ? ["Stands out:"] : [],
			...moments.map((moment) => momentButton(page, moment, set.all[moment.lane])));
		return strips;
	});
	const axis = make("canvas", { "aria-hidden": true });
	const chosen = state[state.lanes];

	paintAxis(page, axis, grid.window, width);
	byId("overview").replaceChildren(make("div", { class: "strip" }, make("span"), axis),
		...overviewStrips(page, grid).map((strip) => makeStrip(page, strip, grid, look)));
	lanes.forEach((strip, index) => {
		strip.firstElementChild?.setAttribute("aria-pressed", `${chosen.includes(set.all[index].key)}`);
		strip.classList.toggle("unchosen", chosen.length > 0 && !chosen.includes(set.all[index].key));
	});
	placeOverlay(page, state.span, false);
	placeOverlay(page, state.base, true);
	byId("time-legend").replaceChildren(...swatches(LAYERS.map((layer, index) => [layer, look.colours[index]]).slice(look.isPale ? 0 : 1)));
	byId("timeline-note").textContent = `${data.series[seriesOf(data, state)].isOfBytes ? "Bytes" : "Samples"} in each ${
		lengthText(data, grid.length)}. Drag for a span, Shift-drag for a base, click for lanes.${
		set.others > 0 ? ` ${set.others} quieter lanes are not shown.` : ""}`;
}
