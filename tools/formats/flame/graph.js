// Reads the boxes that flame.c wrote, and places them for a zoom.
import { holds } from "../web/arrows.js";
import { byId, setAll } from "../web/dom.js";
import { shorten } from "../web/names.js";

/** @import { Placed } from "../web/arrows.js" */

/**
 * @typedef {object} BoxParts
 * @property {Element} group
 * @property {Element} rect
 * @property {Element | null} label
 * @property {string} tooltip
 * @property {string} name
 * @property {number} other the count of its path on the other side of a comparison
 */

/** @typedef {Placed & BoxParts} Box */

/**
 * @typedef {object} Graph
 * @property {Element} holder
 * @property {Box[]} boxes each before its callees
 * @property {Box} root
 * @property {Placed} whole with any stacks that have vanished, which have a root of their own
 * @property {Map<string, string>} rankings of the parts of each name
 * @property {string} unit
 * @property {boolean} hasBase
 * @property {boolean} isThinned some boxes were left out
 * @property {boolean} isBaseThinned
 */

/**
 * @param {Element} element
 * @param {string} attribute
 * @returns {number[]}
 */
export function numbersIn(element, attribute) {
	return (element.getAttribute(attribute) ?? "").split(" ").map(Number);
}

/**
 * @param {Element} group
 * @returns {Box}
 */
function readBox(group) {
	const [title, rect, label = null] = group.children;
	const [level, start, count] = numbersIn(group, "data-box");
	const [other] = numbersIn(group, "data-other");
	const tooltip = title.textContent ?? "";
	const name = tooltip.match(/^(.*) \(\d+ (?:sample|event|byte)s?, /)?.[1] ?? "";

	return { group, rect, label, tooltip, name, level, start, count, other };
}

/** @returns {Graph} */
export function readGraph() {
	const holder = byId("boxes");
	const boxes = Array.from(holder.children, readBox);
	const root = boxes[0];
	const vanished = boxes.find((box) => box.level === 0 && box !== root);
	const base = holder.getAttribute("data-base");

	return {
		holder, boxes, root,
		whole: vanished ? { level: -1, start: 0, count: root.count + vanished.count } : root,
		rankings: new Map(boxes.filter((box) => box.group.hasAttribute("data-parts"))
			.map((box) => [box.name, box.group.getAttribute("data-parts") ?? ""])),
		unit: holder.getAttribute("data-unit") ?? "",
		hasBase: base !== null,
		isThinned: numbersIn(holder, "data-least")[0] > 1,
		isBaseThinned: base === "thinned",
	};
}

/**
 * Fills the width with the zoomed box.
 * @param {Graph} graph
 * @param {Placed} zoomed
 * @param {number} fullWidth
 * @returns {Box[]} those that are shown
 */
export function placeBoxes(graph, zoomed, fullWidth) {
	const [margin, padding, column, leastColumns] = numbersIn(graph.holder, "data-metrics");
	const [vanishedScale] = numbersIn(graph.holder, "data-vanished");
	const end = graph.root.count;
	/** @type {(count: number) => number} */
	const distance = (count) => count <= end ? count : end + (count - end) * vanishedScale;
	/** @type {(span: Placed) => number} */
	const breadth = (span) => distance(span.start + span.count) - distance(span.start);
	const scale = (fullWidth - 2 * margin) / (breadth(zoomed) || 1);

	return graph.boxes.filter((box) => {
		const isInside = holds(zoomed, box);
		const isCaller = !isInside && holds(box, zoomed);
		const x = margin + (isInside ? (distance(box.start) - distance(zoomed.start)) * scale : 0);
		const width = breadth(isInside ? box : zoomed) * scale;
		const columns = Math.floor((width - 2 * padding) / column);

		box.group.classList.toggle("caller", isCaller);
		if (box.group.classList.toggle("hidden", !isInside && !isCaller))
			return false;
		setAll(box.rect, { x, width: width > 4 ? width - 1 : width });
		if (columns < leastColumns) {
			box.label?.remove();
			box.label = null;
			return true;
		}
		box.label ??= setAll(box.group.appendChild(document.createElementNS(box.rect.namespaceURI, "text")),
			{ y: numbersIn(box.rect, "y")[0] + 12 });
		setAll(box.label, { x: x + padding }).textContent =
			shorten(box.name, graph.rankings.get(box.name) ?? "", columns);
		return true;
	});
}
