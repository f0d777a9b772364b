// Chooses a span by dragging. With Shift, or on request, it is the base's.
import { byId } from "../web/dom.js";

/** @import { Page, Span } from "./state.js" */

/** In pixels. A shorter drag is a click. */
const DRAG_MIN = 4;

/**
 * @typedef {object} Surface
 * @property {(x: number, y: number) => Span} spanAt of the column or the cell there
 * @property {(x: number, y: number) => string} describe
 * @property {(span: Span, isBase: boolean) => void} preview
 * @property {() => void} [click] instead of choosing that column
 */

/**
 * @param {Page} page
 * @param {HTMLCanvasElement} canvas
 * @param {Surface} surface
 * @returns {void}
 */
export function enableDrag(page, canvas, surface) {
	const request = /** @type {HTMLInputElement} */ (byId("drags-base"));
	/** @type {PointerEvent | null} */
	let start = null;
	/** @type {(event: PointerEvent) => [number, number]} */
	const pointOf = (event) => {
		const { left, top, width, height } = canvas.getBoundingClientRect();

		return [Math.max(0, Math.min(width - 0.01, event.clientX - left)),
			Math.max(0, Math.min(height - 0.01, event.clientY - top))];
	};
	/** @type {(first: PointerEvent, last: PointerEvent) => Span} */
	const spanOf = (first, last) => {
		const bounds = [first, last].flatMap((event) => surface.spanAt(...pointOf(event)));

		return [Math.min(...bounds), Math.max(...bounds)];
	};

	canvas.onmousedown = (event) => event.preventDefault(); // Shift would select text
	canvas.onpointerdown = (event) => {
		start = event.button === 0 ? event : null;
		canvas.setPointerCapture(event.pointerId);
	};
	canvas.onpointermove = (event) => {
		page.tell(surface.describe(...pointOf(event)));
		if (start)
			surface.preview(spanOf(start, event), start.shiftKey || request.checked);
	};
	canvas.onpointercancel = () => {
		start = null;
		page.update({}, true);
	};
	canvas.onpointerup = (event) => {
		const first = start;

		start = null;
		if (!first)
			return;
		const span = spanOf(first, event);

		if (surface.click && Math.hypot(event.clientX - first.clientX, event.clientY - first.clientY) < DRAG_MIN)
			surface.click();
		else
			page.update(span[0] >= span[1] ? {} : first.shiftKey || request.checked ? { base: span } : { span });
	};
}
