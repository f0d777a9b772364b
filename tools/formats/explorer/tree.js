// The call tree of functions that the filters leave, as arrange.c makes it.
import { filterMatcher } from "../web/patterns.js";
import { remember } from "./data.js";
import { isComparing } from "./state.js";

/** @import { Data, Func } from "./data.js" */
/** @import { State } from "./state.js" */

/**
 * Functions that count as one are a row, which has the index of the first.
 * @typedef {object} Rows
 * @property {Func[]} all
 * @property {Uint32Array} of each function
 */

/**
 * Its paths are the data's nodes, without their lines and their hidden frames.
 * Path 0 is the root, and a path comes after its parent.
 * @typedef {object} Tree
 * @property {Rows} rows
 * @property {number} size
 * @property {Uint32Array} pathOf each node
 * @property {Uint8Array} isHidden each function
 * @property {Uint32Array} parent
 * @property {Uint32Array} row
 * @property {Uint32Array} firstChild or 0
 * @property {Uint32Array} nextSibling or 0
 * @property {Uint8Array} isOutermost no caller has its row
 */

/**
 * @param {Data} data
 * @param {boolean} compares and so goes by names alone
 * @returns {Rows}
 */
function findRows(data, compares) {
	const isSum = data.sides[0].ends.length > 1;
	const all = data.functions.map((func) => {
		if (func.unmatched !== "")
			return { ...func, name: func.unmatched, parts: "", namesake: "" };
		return compares || isSum ? { ...func, namesake: "" } : func;
	});
	/** @type {Map<string, number>} */
	const firsts = new Map();

	return { all, of: Uint32Array.from(all, (func, index) => {
		const key = compares ? func.name : isSum ? `${func.name}\n${func.image}` : `${index}`;

		firsts.set(key, firsts.get(key) ?? index);
		return firsts.get(key) ?? index;
	}) };
}

/**
 * @param {Data} data
 * @param {string} text
 * @returns {Uint8Array} whether that filter matches each function
 */
function matchFunctions(data, text) {
	const { test } = filterMatcher(text);

	return Uint8Array.from(data.functions, (func) =>
		Number(text !== "" && (test(func.name) || test(func.source) || test(func.path))));
}

/**
 * @param {Tree} tree
 * @returns {void}
 */
function markOutermost(tree) {
	const open = new Uint32Array(tree.rows.all.length);

	for (let path = tree.firstChild[0]; path !== 0;) {
		tree.isOutermost[path] = Number(open[tree.row[path]]++ === 0);
		let next = tree.firstChild[path];

		for (; next === 0 && path !== 0; path = tree.parent[path]) {
			open[tree.row[path]]--;
			next = tree.nextSibling[path];
		}
		path = next;
	}
}

/**
 * @param {Data} data
 * @param {Rows} rows
 * @param {Uint8Array} isHidden
 * @returns {Tree}
 */
function buildTree(data, rows, isHidden) {
	const count = data.nodes.parent.length;
	const [pathOf, parent, row, firstChild, nextSibling] = Array.from({ length: 5 }, () => new Uint32Array(count));
	const isUnmatched = rows.all.map((func) => func.unmatched !== "");
	const bits = 33 - Math.clz32(count);
	const slots = new Uint32Array(2 ** bits); // a Map would take ten times as long
	let size = 1;

	for (let node = 1; node < count; node++) {
		const func = data.sites.func[data.nodes.site[node]];
		const above = pathOf[node] = pathOf[data.nodes.parent[node]];
		const own = rows.of[func];
		let slot = (Math.imul(above, 0x9e3779b1) + Math.imul(own, 0x85ebca6b)) >>> (32 - bits);

		if (isHidden[func] || (isUnmatched[own] && above !== 0 && row[above] === own))
			continue;
		while (slots[slot] !== 0 && (parent[slots[slot]] !== above || row[slots[slot]] !== own))
			slot = (slot + 1) & (slots.length - 1);
		if (slots[slot] === 0) {
			parent[size] = above;
			row[size] = own;
			nextSibling[size] = firstChild[above];
			slots[slot] = firstChild[above] = size++;
		}
		pathOf[node] = slots[slot];
	}
	const tree = { rows, size, pathOf, isHidden, parent, row, firstChild, nextSibling, isOutermost: new Uint8Array(size) };

	markOutermost(tree);
	return tree;
}

/**
 * @param {Data} data
 * @param {State} state
 * @returns {unknown[]} all that the tree depends on
 */
function treeInputs(data, state) {
	return [isComparing(data, state), state.hide, state["hide-kernel"], state["hide-user"]];
}

/**
 * @param {Data} data
 * @param {State} state
 * @returns {Tree}
 */
export function treeOf(data, state) {
	const compares = isComparing(data, state);

	return remember("tree", treeInputs(data, state), () => buildTree(data,
		remember("rows", [compares], () => findRows(data, compares)),
		matchFunctions(data, state.hide).map((isMatched, index) => {
			const { kind } = data.functions[index];
			const isKernel = kind === "kernel" || kind === "module";

			return isMatched || Number(isKernel ? state["hide-kernel"] : state["hide-user"] && kind !== "no image");
		})));
}

/**
 * @param {Data} data
 * @param {Uint8Array} marks of each function
 * @returns {Uint8Array} for each node, the marks of all its frames together
 */
export function markNodes(data, marks) {
	const { parent, site } = data.nodes;
	const marked = new Uint8Array(parent.length);

	for (let node = 1; node < parent.length; node++)
		marked[node] = marked[parent[node]] | marks[data.sites.func[site[node]]];
	return marked;
}

/**
 * @param {Data} data
 * @returns {Uint8Array} whether each node has a function of the idle threads
 */
export function idleNodes(data) {
	return remember("idle", [], () => markNodes(data, Uint8Array.from(data.functions, (func) => Number(func.isIdle))));
}

/**
 * @param {Data} data
 * @param {State} state
 * @returns {unknown[]} all that keptNodes() depends on
 */
export function filterInputs(data, state) {
	return [...treeInputs(data, state), state["no-idle"], state.focus, state.ignore];
}

/**
 * @param {Data} data
 * @param {State} state
 * @returns {Uint8Array} whether each node passes the filters
 */
export function keptNodes(data, state) {
	return remember("kept", filterInputs(data, state), () => {
		const { pathOf } = treeOf(data, state);
		const ignored = matchFunctions(data, state.ignore);
		const wanted = Number(state.focus !== "");
		const marks = markNodes(data, matchFunctions(data, state.focus).map((isFocused, index) =>
			isFocused | (ignored[index] || (state["no-idle"] && data.functions[index].isIdle) ? 2 : 0)));

		for (let node = 0; node < marks.length; node++)
			marks[node] = Number(marks[node] === wanted && pathOf[node] !== 0);
		return marks;
	});
}
