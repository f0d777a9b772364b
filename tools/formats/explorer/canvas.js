// Canvases that are sharp on any screen, and the page's colours.
import { make } from "../web/dom.js";

/**
 * Sizes and clears `canvas`. Its width is that of its place in the page.
 * @param {HTMLCanvasElement} canvas
 * @param {number} width
 * @param {number} height
 * @returns {CanvasRenderingContext2D}
 */
export function paintOn(canvas, width, height) {
	const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
	const ratio = Math.min(window.devicePixelRatio, 2);

	canvas.style.height = `${height}px`;
	canvas.width = Math.round(width * ratio);
	canvas.height = Math.round(height * ratio);
	context.scale(ratio, ratio);
	return context;
}

/**
 * @param {string} name of a variable in explorer.css
 * @returns {string}
 */
export function colourCalled(name) {
	return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);
}

/**
 * @param {string[][]} entries each a label and a colour
 * @returns {HTMLElement[]}
 */
export function swatches(entries) {
	return entries.map(([label, colour]) => make("span", {}, make("i", { style: `background: ${colour}` }), label));
}
