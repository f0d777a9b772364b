// Replaces a flame graph's header with one that wraps, and has the controls.
import { byId, make, setAll } from "../web/dom.js";

/**
 * HTML that stays in view over the boxes.
 * @typedef {object} Overlay
 * @property {Element} frame
 * @property {HTMLElement} content
 */

/**
 * @param {HTMLElement} content
 * @returns {Overlay}
 */
export function addOverlay(content) {
	const frame = document.createElementNS("http://www.w3.org/2000/svg", "foreignObject");

	document.documentElement.appendChild(frame).append(content);
	return { frame, content };
}

/**
 * @param {Overlay} overlay
 * @param {number} width
 * @returns {number} its height
 */
export function fitOverlay(overlay, width) {
	setAll(overlay.frame, { width, height: 1 });
	setAll(overlay.frame, { height: overlay.content.offsetHeight });
	return overlay.content.offsetHeight;
}

/**
 * A warning was wrapped, so its lines are joined again.
 * @param {Element} header
 * @returns {HTMLElement[]}
 */
function captionOf(header) {
	/** @type {HTMLElement[]} */
	const lines = [];

	for (const text of header.querySelectorAll(":scope > text")) {
		const words = text.textContent ?? "";
		const kind = text.id || text.getAttribute("class") || "";

		if (kind === "warning" && !words.startsWith("warning: "))
			lines.at(-1)?.append(` ${words}`);
		else
			lines.push(make("div", { class: kind }, words));
	}
	return lines;
}

/**
 * @param {HTMLElement[]} controls
 * @returns {Overlay}
 */
export function replaceHeader(controls) {
	const header = byId("header");
	const legend = Array.from(header.querySelectorAll("#legend rect"), (rect) => {
		const swatch = make("i", { class: rect.hasAttribute("stroke") ? "dashed" : "" });

		swatch.style.background = rect.getAttribute("fill") ?? "";
		return make("span", {}, swatch, rect.nextElementSibling?.textContent ?? "");
	});
	const caption = captionOf(header);

	header.remove();
	return addOverlay(make("div", { id: "header" }, make("div", { id: "caption" }, ...caption),
		make("div", { id: "bar" }, make("div", { id: "legend" }, ...legend), ...controls)));
}
