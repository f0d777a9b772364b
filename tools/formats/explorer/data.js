// Reads what payload.c wrote. cells.h explains sites, nodes, tasks and cells.

/**
 * @typedef {object} Func
 * @property {string} name
 * @property {string} parts for shorten()
 * @property {string} namesake what tells it from others of its name and image
 * @property {string} kind of its image
 * @property {string} path of its image
 * @property {string} image the name of that in any run
 * @property {string} source the file that declares it
 * @property {string} inference
 * @property {string} unmatched what stands for it in a comparison, if anything does
 * @property {boolean} isIdle
 */

/**
 * @typedef {object} Task
 * @property {string} process
 * @property {string} thread
 * @property {number} series
 * @property {number} rate
 * @property {number} pid
 * @property {number} tid
 * @property {boolean} isUser
 * @property {boolean} isIdle
 */

/**
 * @typedef {object} Header
 * @property {number} step the length of a slice, in nanoseconds or ticks
 * @property {number} first slice
 * @property {number} end
 * @property {boolean} isInTicks
 * @property {string} measure
 * @property {{from: number, to: number, ends: number[]}[]} sides in seconds; a second is the base
 * @property {{event: string, isOfBytes: boolean}[]} series
 * @property {[string | null, string | null][]} arguments options and their values
 * @property {Func[]} functions
 * @property {{path: string, flaw?: string, lines?: Record<number, string>}[]} files
 * @property {Task[]} tasks
 */

/**
 * Node 0 is the root. The cells of slice s start at starts[s - first].
 * @typedef {object} Columns
 * @property {{func: Uint32Array, file: Uint32Array, line: Uint32Array}} sites
 * @property {{parent: Uint32Array, site: Uint32Array}} nodes
 * @property {{task: Uint32Array, cpu: Uint32Array, node: Uint32Array, samples: Float64Array}} cells
 * @property {Uint32Array} starts
 * @property {Uint8Array} cpus whether each has samples
 */

/** @typedef {Header & Columns} Data */

/**
 * @param {string} base64
 * @returns {Promise<Uint8Array>}
 */
async function unpack(base64) {
	const text = atob(base64);
	const bytes = new Uint8Array(text.length);

	for (let i = 0; i < text.length; i++)
		bytes[i] = text.charCodeAt(i);
	const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));

	return new Uint8Array(await new Response(stream).arrayBuffer());
}

/**
 * @param {Uint8Array} bytes
 * @returns {() => number} gives the next varint
 */
function varints(bytes) {
	let at = 0;

	return () => {
		let number = 0;
		let scale = 1;

		for (; bytes[at] >= 0x80; scale *= 0x80)
			number += (bytes[at++] - 0x80) * scale;
		return number + bytes[at++] * scale;
	};
}

/**
 * @param {() => number} next
 * @returns {Pick<Columns, "sites" | "nodes">}
 */
function readStacks(next) {
	let count = next();
	const sites = { func: new Uint32Array(count), file: new Uint32Array(count), line: new Uint32Array(count) };

	for (let i = 0; i < count; i++) {
		sites.func[i] = next();
		sites.file[i] = next();
		sites.line[i] = next();
	}
	count = next() + 1;
	const nodes = { parent: new Uint32Array(count), site: new Uint32Array(count) };

	for (let i = 1; i < count; i++)
		nodes.parent[i] = i - 1 - next();
	for (let i = 1; i < count; i++)
		nodes.site[i] = next();
	return { sites, nodes };
}

/**
 * @param {() => number} next
 * @param {number} slices
 * @returns {Pick<Columns, "cells" | "starts" | "cpus">}
 */
function readCells(next, slices) {
	const count = next();
	const restarts = new Uint8Array(count);
	const [slice, task, cpu, node] = Array.from({ length: 4 }, () => {
		const column = new Uint32Array(count);

		for (let i = 0, last = 0; i < count; last = column[i++]) {
			column[i] = next() + (restarts[i] ? 0 : last);
			restarts[i] |= Number(column[i] !== last);
		}
		return column;
	});
	const samples = new Float64Array(count);
	const cpus = new Uint8Array(0x10000);
	const starts = new Uint32Array(slices + 1);

	for (let i = 0; i < count; i++) {
		samples[i] = next();
		cpus[cpu[i]] = 1;
		starts[slice[i] + 1]++;
	}
	for (let i = 0; i < slices; i++)
		starts[i + 1] += starts[i];
	return { cells: { task, cpu, node, samples }, starts, cpus: cpus.slice(0, cpus.lastIndexOf(1) + 1) };
}

/**
 * @param {string} base64
 * @returns {Promise<Data>}
 */
export async function readData(base64) {
	const bytes = await unpack(base64);
	const end = bytes.indexOf(10);
	/** @type {Header} */
	const header = JSON.parse(new TextDecoder().decode(bytes.subarray(0, end)));
	const next = varints(bytes.subarray(end + 1));

	return { ...header, ...readStacks(next), ...readCells(next, header.end - header.first) };
}

/**
 * The value of an option that the page was made with: null for a flag.
 * @param {Data} data
 * @param {string} option
 * @returns {string | null | undefined}
 */
export function givenValue(data, option) {
	return data.arguments.find(([name]) => name === option)?.[1];
}

/**
 * @param {Data} data
 * @param {string} option
 * @returns {boolean} whether the page was made with it. Such a filter cannot change.
 */
export function isGiven(data, option) {
	return givenValue(data, option) !== undefined;
}

/** @type {Map<string, {key: string, value: unknown}>} */
const remembered = new Map();

/**
 * Computes a value again only if its inputs have changed.
 * @template T
 * @param {string} name
 * @param {unknown[]} inputs
 * @param {() => T} compute
 * @returns {T}
 */
export function remember(name, inputs, compute) {
	const key = JSON.stringify(inputs);

	if (remembered.get(name)?.key !== key)
		remembered.set(name, { key, value: compute() });
	return /** @type {T} */ (remembered.get(name)?.value);
}
