// Trees towards callees or callers, whose branches are made only when needed.

/** @import { Selection } from "./selection.js" */

/**
 * Arrays are by side.
 * @typedef {object} Branch
 * @property {number} row or ALL_ROWS
 * @property {number[]} self
 * @property {number[]} total
 * @property {() => Branch[]} children by name
 */

/**
 * Some of the samples that have a path.
 * @typedef {object} Strand
 * @property {number} path
 * @property {number[]} counts
 */

export const ALL_ROWS = -1;

/**
 * @template T
 * @param {T[]} items
 * @param {(item: T) => number} rowOf
 * @param {(row: number, items: T[]) => Branch} makeBranch
 * @returns {Branch[]}
 */
function branchesByRow(items, rowOf, makeBranch) {
	/** @type {Map<number, T[]>} */
	const groups = new Map();

	for (const item of items)
		if (groups.get(rowOf(item))?.push(item) === undefined)
			groups.set(rowOf(item), [item]);
	return [...groups].sort(([a], [b]) => a - b).map(([row, group]) => makeBranch(row, group));
}

/**
 * @template T
 * @param {() => T} compute
 * @returns {() => T} which computes it once
 */
function once(compute) {
	/** @type {T} */
	let value;

	return () => value ??= compute();
}

/**
 * @param {Selection} selection
 * @param {number} path
 * @returns {boolean}
 */
function isSampled({ sides }, path) {
	return sides[0].totals[path] + sides[sides.length - 1].totals[path] > 0;
}

/**
 * @param {Selection} selection
 * @param {number} row
 * @param {number[]} paths
 * @returns {Branch}
 */
function calleeBranch(selection, row, paths) {
	const { tree, sides } = selection;

	return {
		row,
		self: sides.map((side) => paths.reduce((sum, path) => sum + side.self[path], 0)),
		total: sides.map((side) => paths.reduce((sum, path) => sum + side.totals[path], 0)),
		children: once(() => {
			const next = [];

			for (const path of paths)
				for (let child = tree.firstChild[path]; child !== 0; child = tree.nextSibling[child])
					if (isSampled(selection, child))
						next.push(child);
			return branchesByRow(next, (path) => tree.row[path], (own, group) => calleeBranch(selection, own, group));
		}),
	};
}

/**
 * @param {Selection} selection
 * @param {number} row
 * @param {Strand[]} strands which it takes over
 * @param {boolean} isLeaf
 * @returns {Branch}
 */
function callerBranch(selection, row, strands, isLeaf) {
	const { tree, sides } = selection;
	const total = sides.map((_, index) => strands.reduce((sum, strand) => sum + strand.counts[index], 0));

	return {
		row, total,
		self: isLeaf ? total : total.map(() => 0),
		children: once(() => branchesByRow(
			row === ALL_ROWS ? strands : strands.filter((strand) => (strand.path = tree.parent[strand.path]) !== 0),
			(strand) => tree.row[strand.path],
			(own, group) => callerBranch(selection, own, group, row === ALL_ROWS))),
	};
}

/**
 * @param {Selection} selection
 * @param {Float64Array[]} counts for each side, of each path
 * @returns {Strand[]}
 */
function strandsOf(selection, counts) {
	const strands = [];

	for (let path = 1; path < selection.tree.size; path++)
		if (counts[0][path] + counts[counts.length - 1][path] > 0)
			strands.push({ path, counts: counts.length > 1 ? [counts[0][path], counts[1][path]] : [counts[0][path]] });
	return strands;
}

/**
 * @param {Selection} selection
 * @param {boolean} isReversed so that each stack starts at its leaf
 * @returns {Branch}
 */
export function wholeTree(selection, isReversed) {
	return !isReversed ? calleeBranch(selection, ALL_ROWS, [0]) :
		callerBranch(selection, ALL_ROWS, strandsOf(selection, selection.sides.map((side) => side.self)), false);
}

/**
 * Under recursion they start at the outermost frame, as with --callers.
 * @param {Selection} selection
 * @param {number} row
 * @returns {Branch}
 */
export function calleesOf(selection, row) {
	const { tree } = selection;
	const paths = [];

	for (let path = 1; path < tree.size; path++)
		if (tree.row[path] === row && tree.isOutermost[path])
			paths.push(path);
	return calleeBranch(selection, row, paths);
}

/**
 * Under recursion they start at the innermost frame.
 * @param {Selection} selection
 * @param {number} row
 * @returns {Branch}
 */
export function callersOf(selection, row) {
	const { tree, sides } = selection;
	const innermost = new Uint32Array(tree.size);

	for (let path = 1; path < tree.size; path++)
		innermost[path] = tree.row[path] === row ? path : innermost[tree.parent[path]];
	const branch = callerBranch(selection, row, strandsOf(selection, sides.map((side) => {
		const counts = new Float64Array(tree.size);

		for (let path = 1; path < tree.size; path++)
			counts[innermost[path]] += side.self[path];
		return counts;
	})), false);

	return { ...branch, self: sides.map((side) => side.rowSelf[row]) };
}
