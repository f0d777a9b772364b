// The controls of a flame graph. The address holds the zoom and the search.
import { boxAfterKey } from "../web/arrows.js";
import { button, isSearchKey, make, setAll } from "../web/dom.js";
import { numbersIn, placeBoxes, readGraph } from "./graph.js";
import { addOverlay, fitOverlay, replaceHeader } from "./header.js";
import { searchBoxes } from "./search.js";

/** @import { Box } from "./graph.js" */
/** @import { Placed } from "../web/arrows.js" */

const HINT = "Click a frame to zoom, or use the arrow keys and Enter. Press / to search, and Esc to reset.";
const SCROLL_BAR = 18;

const svg = document.documentElement;
const graph = readGraph();
const boxOfGroup = new Map(graph.boxes.map((box) => [box.group, box]));
const [boxesTop, boxesBottom] = numbersIn(graph.holder, "data-span");
const [fixedWidth] = numbersIn(graph.holder, "data-width");
const matched = make("output", { id: "matched" });
const reset = button("Reset zoom", () => go(graph.whole, field.value), { id: "reset" });
const field = make("input", { id: "search", type: "search", placeholder: "Search (text or regex)",
	"aria-label": "Search", spellcheck: false });
const header = replaceHeader([matched, reset, field]);
const footer = addOverlay(make("div", { id: "status", role: "status" }, HINT));
let zoomed = graph.whole;
let shown = graph.boxes;
/** @type {Box | undefined} */
let cursor;
let height = 0;

/**
 * An SVG file has no viewport, so a phone lays it out wider than its screen.
 * @returns {number} the pixels of that layout for one of the screen
 */
function magnification() {
	return navigator.maxTouchPoints > 0 && !fixedWidth ? Math.max(1, window.innerWidth / screen.width) : 1;
}

const magnified = magnification();

/** @returns {void} */
function followScroll() {
	const top = window.scrollY / magnified;
	const bottom = Math.min(height, top + window.innerHeight / magnified);

	setAll(header.frame, { y: top });
	setAll(footer.frame, { y: bottom - footer.content.offsetHeight });
}

/** @returns {void} */
function draw() {
	const room = window.innerWidth / magnified;
	const isTall = boxesBottom - boxesTop + 200 > window.innerHeight;
	const width = fixedWidth || room - (isTall && magnified === 1 ? SCROLL_BAR : 0);

	reset.hidden = zoomed === graph.whole;
	matched.textContent = searchBoxes(graph, field.value, zoomed);
	shown = placeBoxes(graph, zoomed, width);
	const shift = fitOverlay(header, width) - boxesTop;

	height = boxesBottom + shift + fitOverlay(footer, width);
	setAll(graph.holder, { transform: `translate(0 ${shift})` });
	setAll(svg, { width: width * magnified, height: height * magnified, viewBox: `0 0 ${width} ${height}` });
	followScroll();
}

/** @returns {void} */
function readAddress() {
	const parameters = new URLSearchParams(location.hash.slice(1));

	zoomed = graph.boxes.find((box) => `${box.level}-${box.start}` === parameters.get("zoom")) ?? graph.whole;
	field.value = parameters.get("search") ?? "";
	draw();
}

/**
 * Typing leaves one entry in the history, and not one for each key.
 * @param {Placed} span
 * @param {string} text
 * @returns {void}
 */
function go(span, text) {
	const parameters = new URLSearchParams();
	const isTyping = span === zoomed && location.hash.includes("search=") && text !== "";

	if (span !== graph.whole)
		parameters.set("zoom", `${span.level}-${span.start}`);
	if (text !== "")
		parameters.set("search", text);
	if (`${parameters}` !== location.hash.slice(1))
		history[isTyping ? "replaceState" : "pushState"](null, "", `#${parameters}`);
	readAddress();
}

/**
 * @param {Box | undefined} box
 * @returns {void}
 */
function describe(box) {
	footer.content.textContent = box?.tooltip.replaceAll("\n", " \u00b7 ") ?? HINT;
}

/**
 * @param {Event} event
 * @returns {Box | undefined}
 */
function boxAt(event) {
	return boxOfGroup.get(/** @type {Element} */ (event.target).closest("g") ?? graph.holder);
}

/**
 * @param {Box} box
 * @returns {void}
 */
function moveCursor(box) {
	const { top, bottom } = box.rect.getBoundingClientRect();
	const above = header.frame.getBoundingClientRect().bottom - top;
	const below = bottom - footer.frame.getBoundingClientRect().top;

	cursor?.group.classList.remove("cursor");
	(cursor = box).group.classList.add("cursor");
	describe(box);
	window.scrollBy(0, Math.max(below, 0) - Math.max(above, 0));
}

/**
 * @param {KeyboardEvent} event
 * @returns {void}
 */
function onKey(event) {
	const start = cursor && shown.includes(cursor) ? cursor : shown.find((box) => box === zoomed) ?? shown[0];
	const next = event.target === field || event.altKey ? undefined : boxAfterKey(shown, start, event.key, true);

	if (next) {
		moveCursor(next);
	} else if (event.key === "Escape") {
		field.blur();
		go(graph.whole, "");
	} else if (event.key === "Enter" && event.target !== reset) {
		if (event.target === field)
			field.blur();
		else
			go(start, field.value);
	} else if (isSearchKey(event) || (event.key === "f" && (event.ctrlKey || event.metaKey))) {
		field.select();
		field.focus();
	} else {
		return;
	}
	event.preventDefault();
}

svg.classList.add("live");
field.addEventListener("input", () => go(zoomed, field.value));
graph.holder.addEventListener("click", (event) => go(boxAt(event) ?? zoomed, field.value));
svg.addEventListener("mouseover", (event) => describe(boxAt(event)));
window.addEventListener("keydown", onKey);
window.addEventListener("resize", draw);
window.addEventListener("scroll", followScroll);
window.addEventListener("popstate", readAddress);
readAddress();
window.scrollTo(0, height * magnified); // a tall graph opens at its root
