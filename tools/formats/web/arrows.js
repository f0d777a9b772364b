// Moves among the boxes of a flame graph with the arrow keys.

/**
 * @typedef {object} Placed
 * @property {number} level the root's is 0
 * @property {number} start
 * @property {number} count its width
 */

/**
 * @param {Placed} outer
 * @param {Placed} inner
 * @returns {boolean} whether inner is outer, or is called from it
 */
export function holds(outer, inner) {
	return inner.level >= outer.level && inner.start >= outer.start &&
		inner.start < outer.start + outer.count;
}

/**
 * @template {Placed} T
 * @param {T[]} boxes those that are shown; each level from left to right
 * @param {T} box
 * @param {string} key
 * @param {boolean} growsUp
 * @returns {T | undefined} where the key leads, or undefined if it is no arrow
 */
export function boxAfterKey(boxes, box, key, growsUp) {
	/** @type {(level: number) => T[]} */
	const at = (level) => boxes.filter((other) => other.level === level);
	const row = at(box.level);

	if (key === "ArrowLeft" || key === "ArrowRight")
		return row[row.indexOf(box) + (key === "ArrowLeft" ? -1 : 1)] ?? box;
	if (key === (growsUp ? "ArrowDown" : "ArrowUp"))
		return at(box.level - 1).find((other) => holds(other, box)) ?? box;
	if (key === (growsUp ? "ArrowUp" : "ArrowDown"))
		return at(box.level + 1).filter((other) => holds(box, other))
			.sort((a, b) => b.count - a.count)[0] ?? box;
	return undefined;
}
