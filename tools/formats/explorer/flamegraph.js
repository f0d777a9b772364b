// Draws a tree of branches as a flame graph, for the pointer and the keys.
import { boxAfterKey } from "../web/arrows.js";
import { make } from "../web/dom.js";
import { shorten } from "../web/names.js";
import { ALL_ROWS } from "./branches.js";
import { colourCalled, paintOn } from "./canvas.js";
import { changeOf, countsInWords } from "./changes.js";
import { searchOf } from "./selection.js";

/** @import { Placed } from "../web/arrows.js" */
/** @import { Branch } from "./branches.js" */
/** @import { Selection } from "./selection.js" */
/** @import { Page } from "./state.js" */

/** In pixels. A canvas has a greatest height, so deeper frames need a zoom. */
const BOX_HEIGHT = 18;
const BOX_WIDTH_MIN = 1;
const LEVELS_MAX = 400;
const STATUS_COLUMNS = 80;
const BOX_FONT = "12px ui-monospace, monospace";

/** @type {Record<string, string[]>} */
export const SHADES = {
	kernel: ["#f6a565", "#f29855", "#f9b37a"], module: ["#f1dd6f", "#ead35a", "#f6e688"],
	user: ["#93c7ec", "#84bde6", "#a4d1f1"], JIT: ["#8fd4bd", "#7fccb1", "#a1dcc8"], "no image": ["#d0d0d0"],
};

export const CHANGE_LEGEND = [["grown", "#ff6464"], ["shrunk", "#649cff"], ["within noise", "#dcdcdc"]];

/** @typedef {Placed & {branch: Branch, above?: FlameBox}} FlameBox */

/**
 * @typedef {object} Flame
 * @property {string} id
 * @property {string} label
 * @property {Branch[]} path from the root to the branch that fills the width
 * @property {number} side whose counts are the widths
 * @property {boolean} growsUp
 * @property {number} width
 * @property {(rows: number[]) => void} choose gets the rows from the root to a box, without the root's
 */

/**
 * @param {Flame} flame
 * @returns {FlameBox[]} in pixels, level by level
 */
function layOut({ path, side, width }) {
	/** @type {FlameBox[]} */
	const boxes = [];
	const scale = width / path[path.length - 1].total[side];

	for (const branch of path)
		boxes.push({ branch, level: boxes.length, start: 0, count: width, above: boxes.at(-1) });
	for (let i = path.length - 1; i < boxes.length && boxes[i].level < path.length + LEVELS_MAX; i++) {
		let { start } = boxes[i];

		for (const branch of boxes[i].branch.children()) {
			const count = branch.total[side] * scale;

			if (count >= BOX_WIDTH_MIN)
				boxes.push({ branch, level: boxes[i].level + 1, start, count, above: boxes[i] });
			start += count;
		}
	}
	return boxes;
}

/**
 * @param {Selection} selection
 * @param {FlameBox[]} boxes
 * @returns {string[]}
 */
function coloursOf(selection, boxes) {
	const changes = selection.sides.length > 1 ? boxes.map((box) => changeOf(selection, box.branch.total)) : [];
	const strongest = changes.reduce((most, change) => change.isNoise ? most : Math.max(most, Math.abs(change.points)), 0);

	return boxes.map(({ branch: { row } }, index) => {
		const change = changes[index];

		if (row === ALL_ROWS || change?.isNoise)
			return "#dcdcdc";
		if (!change) {
			const shades = SHADES[selection.tree.rows.all[row].kind];

			return shades[row % shades.length];
		}
		const pale = 212 - 112 * Math.sqrt(Math.abs(change.points) / strongest);

		return change.points > 0 ? `rgb(255 ${pale} ${pale})` : `rgb(${pale} ${90 + 2 * pale / 3} 255)`;
	});
}

/**
 * @param {Selection} selection
 * @param {Branch} branch
 * @returns {string}
 */
function describeBranch(selection, branch) {
	const func = selection.tree.rows.all[branch.row];
	const lacking = branch.total.indexOf(0);

	if (!func)
		return `all: ${countsInWords(selection, branch.total)}`;
	return [
		`${shorten(func.name, func.parts, STATUS_COLUMNS)}${func.namesake}`,
		`total ${countsInWords(selection, branch.total)}`, `self ${countsInWords(selection, branch.self)}`,
		lacking < 0 ? "" : `${lacking === 0 ? "vanished" : "new"}${
			selection.sides[lacking].rowTotal[branch.row] > 0 ? " path: the other side has it under other callers" : ""}`,
		func.path, func.inference,
	].filter((part) => part !== "").join(" \u00b7 ");
}

/**
 * @param {FlameBox} box
 * @returns {number[]}
 */
function rowsTo(box) {
	return box.above ? [...rowsTo(box.above), box.branch.row] : [];
}

/**
 * While there is a search, all but its matches are pale.
 * @param {Page} page
 * @param {Selection} selection
 * @param {Flame} flame
 * @param {FlameBox[]} boxes
 * @param {HTMLCanvasElement} canvas
 * @returns {(box: FlameBox) => number} the top of a box
 */
function paintBoxes({ data, state }, selection, flame, boxes, canvas) {
	const levels = boxes[boxes.length - 1].level + 1;
	const context = paintOn(canvas, flame.width, levels * BOX_HEIGHT);
	const colours = coloursOf(selection, boxes);
	const found = searchOf(data, state).rows;
	const ink = colourCalled("ink");
	/** @type {(box: FlameBox) => number} */
	const topOf = (box) => BOX_HEIGHT * (flame.growsUp ? levels - 1 - box.level : box.level);

	context.font = BOX_FONT;
	const column = context.measureText("m").width;

	boxes.forEach((box, index) => {
		const func = selection.tree.rows.all[box.branch.row] ?? { name: "all", parts: "", inference: "" };
		const isPale = state.search !== "" && !found[box.branch.row];
		const columns = Math.floor((box.count - 6) / column);

		context.globalAlpha = isPale ? 0.25 : 1;
		context.fillStyle = state.search !== "" && !isPale && selection.sides.length < 2 ? "#e879f9" : colours[index];
		context.fillRect(box.start, topOf(box), box.count - (box.count > 4 ? 1 : 0), BOX_HEIGHT - 1);
		if (columns < 3)
			return;
		context.globalAlpha = isPale ? 0.75 : 1;
		context.fillStyle = isPale ? ink : "#111";
		context.font = `${func.inference === "" ? "" : "italic "}${BOX_FONT}`;
		context.fillText(shorten(func.name, func.parts, columns), box.start + 3, topOf(box) + 13);
	});
	return topOf;
}

/**
 * @param {Page} page
 * @param {Selection} selection
 * @param {Flame} flame
 * @returns {HTMLElement}
 */
export function makeFlame(page, selection, flame) {
	const canvas = make("canvas", { id: flame.id, class: "flame", tabindex: 0, role: "application",
		"aria-label": `${flame.label}. Move with the arrow keys, and choose with Enter.` });
	const mark = make("div", { class: "mark", hidden: "" });
	const boxes = layOut(flame);
	const topOf = paintBoxes(page, selection, flame, boxes, canvas);
	let cursor = boxes[flame.path.length - 1];
	/** @type {(box: FlameBox) => void} */
	const pointAt = (box) => {
		cursor = box;
		canvas.title = selection.tree.rows.all[box.branch.row]?.name ?? "";
		mark.hidden = false;
		mark.style.cssText = `left: ${box.start}px; top: ${topOf(box)}px; width: ${box.count}px; height: ${BOX_HEIGHT}px`;
		page.tell(describeBranch(selection, box.branch));
	};
	/** @type {(event: MouseEvent, action: (box: FlameBox) => void) => void} */
	const atPointer = ({ offsetX: x, offsetY: y }, action) => {
		const box = boxes.find((each) => x >= each.start && x < each.start + each.count && y >= topOf(each) && y < topOf(each) + BOX_HEIGHT);

		if (box)
			action(box);
	};

	canvas.onmousemove = (event) => atPointer(event, pointAt);
	canvas.onclick = (event) => atPointer(event, (box) => flame.choose(rowsTo(box)));
	canvas.onfocus = () => pointAt(cursor);
	canvas.onmouseleave = canvas.onblur = () => mark.hidden = true;
	canvas.onkeydown = (event) => {
		const next = event.altKey ? undefined : boxAfterKey(boxes, cursor, event.key, flame.growsUp);

		if (event.key === "Enter")
			flame.choose(rowsTo(cursor));
		if (!next)
			return;
		event.preventDefault();
		pointAt(next);
		mark.scrollIntoView({ block: "nearest" });
	};
	return make("div", { class: "marked" }, canvas, mark);
}
