// Counts samples through time: in each lane, and in the chosen lanes together.
import { remember } from "./data.js";
import { chosenLanes, searchOf, taskWeights } from "./selection.js";
import { LANE_KINDS } from "./state.js";
import { filterInputs, idleNodes, keptNodes } from "./tree.js";

/** @import { Data, Task } from "./data.js" */
/** @import { LaneKind, Span, State } from "./state.js" */

/** Each column of a lane has a count for each of these. */
export const LAYERS = ["match", "kernel", "user", "idle"];

const LANES_MAX = { cpu: 256, process: 40, pid: 40, tid: 40 };

/**
 * @typedef {object} Lane
 * @property {string} key as its option takes it
 * @property {string} label
 */

/**
 * A cell is in lane ofTask[task] + ofCpu[cpu], or in none if that is negative.
 * @typedef {object} LaneSet
 * @property {Lane[]} all
 * @property {number} others that are not shown
 * @property {Int32Array} ofTask
 * @property {Int32Array} ofCpu
 * @property {Float64Array} weights of each task
 */

const NO_LANE = -(2 ** 16);

/**
 * @param {Task} task
 * @param {LaneKind} kind
 * @returns {Lane}
 */
export function laneOfTask(task, kind) {
	const name = task.process || "[unnamed]";
	const thread = task.thread === "" || task.thread === task.process ? "" : `{${task.thread}}`;

	if (kind === "process")
		return { key: task.process, label: name };
	return kind === "pid" ? { key: `${task.pid}`, label: `${name} (pid ${task.pid})` } :
		{ key: `${task.tid}`, label: `${name}${thread} (tid ${task.tid})` };
}

/**
 * @param {Data} data
 * @param {State} state
 * @returns {Span}
 */
export function windowOf(data, state) {
	return state.window ?? [data.first, data.end];
}

/**
 * The chosen lanes as one.
 * @param {Data} data
 * @param {State} state
 * @param {number} series
 * @param {LaneKind} [except]
 * @returns {LaneSet}
 */
function oneLane(data, state, series, except) {
	const lanes = chosenLanes(data, state, series, except);
	const weights = taskWeights(data, state, lanes, data.series[series].isOfBytes);

	return { all: [{ key: "", label: "" }], others: 0, weights,
		ofTask: Int32Array.from(weights, (weight) => weight > 0 ? 0 : NO_LANE),
		ofCpu: Int32Array.from(lanes.cpus, (isChosen) => isChosen ? 0 : NO_LANE) };
}

/**
 * @param {Data} data
 * @param {State} state
 * @param {LaneSet} set
 * @returns {Float64Array} the count of each task in the window
 */
function countInWindow(data, state, set) {
	const { task, cpu, node, samples } = data.cells;
	const [first, end] = windowOf(data, state).map((slice) => data.starts[slice - data.first]);
	const kept = keptNodes(data, state);
	const byTask = new Float64Array(data.tasks.length);

	for (let i = first; i < end; i++)
		if (set.ofTask[task[i]] + set.ofCpu[cpu[i]] >= 0)
			byTask[task[i]] += kept[node[i]] * samples[i] * set.weights[task[i]];
	return byTask;
}

/**
 * The busiest first. A lane has the name with most samples.
 * @param {Data} data
 * @param {State} state
 * @param {Float64Array} byTask
 * @returns {Lane[]}
 */
function rankLanes(data, state, byTask) {
	/** @type {Map<string, Lane & {count: number}>} */
	const lanes = new Map();

	for (const index of [...byTask.keys()].filter((each) => byTask[each] > 0).sort((a, b) => byTask[b] - byTask[a])) {
		const lane = laneOfTask(data.tasks[index], state.lanes);
		const known = lanes.get(lane.key) ?? { ...lane, count: 0 };

		known.count += byTask[index];
		lanes.set(lane.key, known);
	}
	return [...lanes.values()].sort((a, b) => b.count - a.count);
}

/**
 * @param {Data} data
 * @param {State} state
 * @returns {unknown[]} all that the lanes of the timeline depend on
 */
export function laneInputs(data, state) {
	return [filterInputs(data, state), state.event, state.window, state.lanes,
		LANE_KINDS.map((kind) => kind === state.lanes ? [] : state[kind])];
}

/**
 * @param {Data} data
 * @param {State} state
 * @param {number} series
 * @returns {LaneSet}
 */
export function lanesOf(data, state, series) {
	return remember("lanes", laneInputs(data, state), () => {
		const set = oneLane(data, state, series, state.lanes);
		const ranked = state.lanes !== "cpu" ? rankLanes(data, state, countInWindow(data, state, set)) :
			[...data.cpus.keys()].filter((cpu) => data.cpus[cpu]).map((cpu) => ({ key: `${cpu}`, label: `CPU ${cpu}` }));
		const all = ranked.filter((lane, index) => index < LANES_MAX[state.lanes] || state[state.lanes].includes(lane.key));
		const indexes = new Map(all.map((lane, index) => [lane.key, index]));

		if (state.lanes === "cpu") {
			set.ofCpu.fill(NO_LANE);
			all.forEach((lane, index) => set.ofCpu[Number(lane.key)] = index);
		} else {
			set.ofTask = set.ofTask.map((lane, index) =>
				lane + (indexes.get(laneOfTask(data.tasks[index], state.lanes).key) ?? NO_LANE));
		}
		return { ...set, all, others: ranked.length - all.length };
	});
}

/**
 * Columns start at multiples of their length.
 * @typedef {object} Grid
 * @property {Span} window
 * @property {number} length of a column, in slices
 * @property {number} first column
 * @property {number} count
 */

/**
 * @param {Span} window
 * @param {number} length
 * @returns {Grid}
 */
export function gridOf(window, length) {
	const first = Math.floor(window[0] / length);

	return { window, length, first, count: Math.ceil(window[1] / length) - first };
}

/**
 * @param {Grid} grid
 * @param {number} first
 * @param {number} end
 * @returns {Span}
 */
export function spanOfColumns(grid, first, end) {
	return [Math.max(grid.window[0], (grid.first + first) * grid.length),
		Math.min(grid.window[1], (grid.first + end) * grid.length)];
}

/**
 * @param {number} least
 * @returns {number} the first of 1, 2, 5, 10, 20... that is no less
 */
export function roundUp(least) {
	const power = 10 ** Math.floor(Math.log10(Math.max(least, 1)));

	return power * ([1, 2, 5].find((factor) => factor * power >= least) ?? 10);
}

/**
 * @param {Data} data
 * @param {State} state
 * @param {LaneSet} set
 * @param {Grid} grid
 * @returns {Float64Array} by lane, then by column, and then by layer
 */
export function countLayers(data, state, set, grid) {
	const { task, cpu, node, samples } = data.cells;
	const { ofTask, ofCpu, weights } = set;
	const counts = new Float64Array(set.all.length * grid.count * LAYERS.length);
	const [kept, found, idle] = [keptNodes(data, state), searchOf(data, state).nodes, idleNodes(data)];
	const layerOf = Uint8Array.from(data.tasks, (each) => each.isIdle ? 3 : each.isUser ? 2 : 1);
	/** @type {(column: number, first: number, end: number) => void} */
	const addCells = (column, first, end) => {
		for (let i = first; i < end; i++) {
			const lane = ofTask[task[i]] + ofCpu[cpu[i]];

			if (lane >= 0 && kept[node[i]])
				counts[(lane * grid.count + column) * LAYERS.length +
					(found[node[i]] ? 0 : idle[node[i]] ? 3 : layerOf[task[i]])] += samples[i] * weights[task[i]];
		}
	};

	for (let slice = grid.window[0]; slice < grid.window[1]; slice++)
		addCells(Math.floor(slice / grid.length) - grid.first, data.starts[slice - data.first], data.starts[slice + 1 - data.first]);
	return counts;
}

/**
 * @param {Data} data
 * @param {State} state
 * @param {number} series
 * @returns {Float64Array} the layers of the chosen lanes, for each slice of the window
 */
export function layersBySlice(data, state, series) {
	return remember(`slices ${series}`, [laneInputs(data, state), state[state.lanes], state.search], () =>
		countLayers(data, state, oneLane(data, state, series), gridOf(windowOf(data, state), 1)));
}

/**
 * @param {Float64Array} bySlice
 * @param {Grid} grid
 * @returns {Float64Array} the layers of each column
 */
export function layersByColumn(bySlice, grid) {
	const counts = new Float64Array(grid.count * LAYERS.length);

	for (let i = 0; i < bySlice.length; i++) {
		const slice = grid.window[0] + Math.floor(i / LAYERS.length);

		counts[(Math.floor(slice / grid.length) - grid.first) * LAYERS.length + i % LAYERS.length] += bySlice[i];
	}
	return counts;
}

/**
 * @param {Float64Array} counts
 * @param {number} column
 * @returns {number} of all its layers
 */
export function sumOfLayers(counts, column) {
	let sum = 0;

	for (let layer = 0; layer < LAYERS.length; layer++)
		sum += counts[column * LAYERS.length + layer];
	return sum;
}
