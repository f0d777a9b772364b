// The heat map: a column for each second, with its parts from the bottom up.
import { byId } from "../web/dom.js";
import { LAYERS, gridOf, layersByColumn, layersBySlice, spanOfColumns, sumOfLayers, windowOf } from "./activity.js";
import { colourCalled, paintOn } from "./canvas.js";
import { enableDrag } from "./drag.js";
import { lengthText, seriesOf } from "./state.js";
import { activityText, mostIn, spanText } from "./timeline.js";

/** @import { Grid } from "./activity.js" */
/** @import { Data } from "./data.js" */
/** @import { Page, Span } from "./state.js" */

const HEAT_COLUMNS_MIN = 4;

/** More rows than would have this many samples in a cell show only chance. */
const CELL_SAMPLES_MIN = 4;

/**
 * @typedef {object} HeatMap
 * @property {Grid} columns
 * @property {Grid} cells
 * @property {number} rows
 * @property {Float64Array} counts by cell and layer
 * @property {number} width
 * @property {number} height
 */

/**
 * A second, unless that gives too many columns or too few.
 * @param {Data} data
 * @param {Span} window
 * @param {number} width
 * @returns {number} the slices of a column
 */
function periodOf(data, window, width) {
	const slices = window[1] - window[0];
	let period = Math.max(1, 1e9 / data.step);

	while (slices / period < HEAT_COLUMNS_MIN && period % 10 === 0)
		period /= 10;
	while (slices / period > width)
		period *= 10;
	return period;
}

/**
 * @param {Page} page
 * @param {number} width
 * @param {number} height
 * @returns {HeatMap}
 */
function countHeat({ data, state }, width, height) {
	const window = windowOf(data, state);
	const columns = gridOf(window, periodOf(data, window, width));
	const most = data.cells.samples.length / columns.count / CELL_SAMPLES_MIN;
	const rows = [50, 20, 10, 5, 2].find((count) => columns.length % count === 0 && count <= Math.max(most, 10)) ?? 1;
	const cells = gridOf(window, columns.length / rows);

	return { columns, cells, rows, width, height,
		counts: layersByColumn(layersBySlice(data, state, seriesOf(data, state)), cells) };
}

/**
 * @param {HeatMap} map
 * @param {number} cell
 * @returns {[number, number, number, number]} its rectangle
 */
function rectangleOf(map, cell) {
	const index = map.cells.first + cell;
	const column = Math.floor(index / map.rows) - map.columns.first;
	const [left, right] = [column, column + 1].map((x) => Math.round(x * map.width / map.columns.count));
	const [bottom, top] = [index % map.rows, index % map.rows + 1].map((y) => Math.round(map.height * (1 - y / map.rows)));

	return [left, top, right - left - Number(right - left > 4), bottom - top - Number(bottom - top > 4)];
}

/**
 * Idle samples are no heat. With a search, only its matches are.
 * @param {HTMLCanvasElement} canvas
 * @param {HeatMap} map
 * @param {boolean} hasSearch
 * @param {(Span | null)[]} spans the chosen one and the base's
 * @returns {void}
 */
function paintHeat(canvas, map, hasSearch, spans) {
	const context = paintOn(canvas, map.width, map.height);
	const heat = map.counts.map((count, i) => (hasSearch ? i % LAYERS.length > 0 : LAYERS[i % LAYERS.length] === "idle") ? 0 : count);
	const most = mostIn(heat);
	const colours = [hasSearch ? "match" : "heat", "accent", "base"].map(colourCalled);

	context.fillStyle = colourCalled("shade");
	context.fillRect(0, 0, map.width, map.height);
	for (let cell = 0; cell < map.cells.count; cell++) {
		const slice = spanOfColumns(map.cells, cell, cell + 1)[0];
		const count = sumOfLayers(heat, cell);
		const chosen = spans.findIndex((span) => span !== null && slice + map.cells.length > span[0] && slice < span[1]);

		if (count === 0 && chosen < 0)
			continue;
		context.fillStyle = colours[chosen + 1];
		context.globalAlpha = Math.min(1, (chosen < 0 ? 0.08 : 0.3) + 0.85 * (count / most || 0) ** 2);
		context.fillRect(...rectangleOf(map, cell));
	}
}

/**
 * @param {Page} page
 * @returns {void}
 */
export function showHeatMap(page) {
	const { data, state } = page;
	const canvas = /** @type {HTMLCanvasElement} */ (byId("heat"));
	const isBeside = canvas.offsetLeft > byId("timeline").offsetLeft;
	const map = countHeat(page, Math.max(50, canvas.clientWidth), isBeside ? Math.max(100, byId("timeline").offsetHeight) : 100);
	const hasSearch = state.search !== "";
	/** @type {(x: number, y: number) => number} */
	const cellAt = (x, y) => Math.max(0, Math.min(map.cells.count - 1, map.rows - 1 - Math.floor(y / map.height * map.rows) +
		(map.columns.first + Math.floor(x / map.width * map.columns.count)) * map.rows - map.cells.first));
	/** @type {(x: number, y: number) => Span} */
	const spanAt = (x, y) => spanOfColumns(map.cells, cellAt(x, y), cellAt(x, y) + 1);

	paintHeat(canvas, map, hasSearch, [state.span, state.base]);
	enableDrag(page, canvas, { spanAt,
		preview: (span, isBase) => paintHeat(canvas, map, hasSearch, isBase ? [state.span, span] : [span, state.base]),
		describe: (x, y) => `${spanText(data, spanAt(x, y))}: ${activityText(page, sumOfLayers(map.counts, cellAt(x, y)))}` });
	byId("heat-note").textContent = `${hasSearch ? "Matches" : "Busy samples"} in each ${lengthText(data, map.cells.length)}. A column is ${
		lengthText(data, map.columns.length)}.`;
}
