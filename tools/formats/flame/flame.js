// Zoom and search for a flame graph. Names are only ever handled as text.
"use strict";

/**
 * @typedef {object} Span
 * @property {number} level
 * @property {number} start in the counts of the boxes before it
 * @property {number} count
 */

/**
 * @typedef {object} Parts
 * @property {Element} group
 * @property {Element} rect
 * @property {Element | null} label
 * @property {string} tooltip
 * @property {string} name
 */

/** @typedef {Span & Parts} Box */

const SVG = "http://www.w3.org/2000/svg";
const HTML = "http://www.w3.org/1999/xhtml";
const HINT = "Click a frame to zoom. Press / to search, and Esc to reset.";
const LEAST_WIDTH = 800;

const svg = document.documentElement;
const holder = /** @type {Element} */ (document.getElementById("boxes"));
const header = /** @type {Element} */ (document.getElementById("header"));
const height = Number(svg.getAttribute("height"));
const [margin, padding, column, leastColumns] = numbers(holder, "data-metrics");
const [leastCount] = numbers(holder, "data-least");
const [fixedWidth] = numbers(holder, "data-width");
const [vanishedScale] = numbers(holder, "data-vanished");
const unit = holder.getAttribute("data-unit");
const [barX, barY] = numbers(header, "data-controls");
const boxes = Array.from(holder.children, readBox);
const boxOfGroup = new Map(boxes.map((box) => [box.group, box]));
const partsOf = new Map(boxes.filter((box) => box.group.hasAttribute("data-parts"))
	.map((box) => [box.name, numbers(box.group, "data-parts")]));
const root = boxes[0];
// In a comparison, the stacks that have vanished follow under a root of their own.
const vanished = boxes.find((box) => box.level === 0 && box !== root);
/** @type {Span} */
const whole = vanished ? { level: -1, start: 0, count: root.count + vanished.count } : root;
let zoomed = whole;

const statusLine = add(svg, SVG, "text", { id: "status", x: margin, y: height - 10 });
const bar = add(header, SVG, "foreignObject", { x: barX, y: barY, height: 30 });
const controls = add(bar, HTML, "div", { id: "controls" });
const matched = add(controls, HTML, "output", { id: "matched" });
const reset = /** @type {HTMLButtonElement} */ (add(controls, HTML, "button", { id: "reset" }));
const field = /** @type {HTMLInputElement} */ (add(controls, HTML, "input", {
	id: "search",
	type: "search",
	placeholder: "Search (text or regex)",
	"aria-label": "Search",
	spellcheck: "false",
}));

/**
 * @param {Element} element
 * @param {string} attribute
 * @returns {number[]}
 */
function numbers(element, attribute) {
	return (element.getAttribute(attribute) ?? "").split(" ").map(Number);
}

/**
 * @param {Element} element
 * @param {Record<string, string | number>} attributes
 * @returns {Element}
 */
function set(element, attributes) {
	for (const [name, value] of Object.entries(attributes))
		element.setAttribute(name, String(value));
	return element;
}

/**
 * @param {Element} parent
 * @param {string} space
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 * @returns {Element}
 */
function add(parent, space, tag, attributes) {
	return parent.appendChild(set(document.createElementNS(space, tag), attributes));
}

/**
 * @param {Element} group
 * @returns {Box}
 */
function readBox(group) {
	const [title, rect, label = null] = group.children;
	const [level, start, count] = numbers(group, "data-box");
	const tooltip = title.textContent ?? "";
	const line = tooltip.split("\n")[0];
	const name = line.slice(0, line.lastIndexOf(" ("));

	return { group, rect, label, tooltip, name, level, start, count };
}

/**
 * A character that may be wide takes two columns.
 * @param {string} text
 * @returns {number}
 */
function columnsOf(text) {
	let columns = 0;

	for (const character of text)
		columns += character >= "\u1100" ? 2 : 1;
	return columns;
}

/**
 * @param {Iterable<string>} characters
 * @param {number} columns
 * @returns {string[]} the first that fit
 */
function fitting(characters, columns) {
	const kept = [];

	for (const character of characters) {
		columns -= columnsOf(character);
		if (columns < 0)
			break;
		kept.push(character);
	}
	return kept;
}

/**
 * @param {string} name
 * @param {number[]} parts the columns and the rank of each
 * @param {number} least
 * @returns {string} the name with ".." for its parts of a lower rank
 */
function keepParts(name, parts, least) {
	let kept = "";
	let gap = "";

	for (let i = 0, at = 0; i < parts.length; i += 2) {
		const part = fitting(name.slice(at), parts[i]).join("");

		at += part.length;
		if (parts[i + 1] < least) {
			gap += part;
		} else {
			kept += (gap.length > 2 ? ".." : gap) + part;
			gap = "";
		}
	}
	return kept + (gap.length > 2 ? ".." : gap);
}

/**
 * As shorten.c does.
 * @param {string} name
 * @param {number[]} parts
 * @param {number} columns
 * @returns {string}
 */
function shorten(name, parts, columns) {
	const highest = Math.max(0, ...parts.filter((_, i) => i % 2 === 1));
	let text = name;

	for (let least = 1; least <= highest && columnsOf(text) > columns; least++)
		text = keepParts(name, parts, least);
	if (columnsOf(text) > columns)
		text = text.replace(/^\.\.|\.\.$/g, "");
	if (columnsOf(text) <= columns)
		return text;
	const tail = columns < 10 ? 0 : Math.floor((columns - 2) / 2);

	return `${fitting(text, columns - 2 - tail).join("")}..${
		fitting([...text].reverse(), tail).reverse().join("")}`;
}

/**
 * @param {Box} box
 * @param {number} x
 * @param {number} width
 * @returns {void}
 */
function place(box, x, width) {
	const columns = Math.floor((width - 2 * padding) / column);

	set(box.rect, { x, width: width > 4 ? width - 1 : width });
	if (columns < leastColumns) {
		box.label?.remove();
		box.label = null;
		return;
	}
	box.label ??= add(box.group, SVG, "text", { y: numbers(box.rect, "y")[0] + 12 });
	set(box.label, { x: x + padding }).textContent = shorten(box.name, partsOf.get(box.name) ?? [], columns);
}

/**
 * @param {Span} outer
 * @param {Span} inner
 * @returns {boolean} whether inner is outer, or is called from it
 */
function holds(outer, inner) {
	return inner.level >= outer.level && inner.start >= outer.start &&
		inner.start < outer.start + outer.count;
}

/**
 * @param {number} count
 * @returns {number} its distance from the left, at the scale of the first root
 */
function distance(count) {
	return count <= root.count ? count : root.count + (count - root.count) * vanishedScale;
}

/**
 * @param {Span} span
 * @returns {number}
 */
function breadth(span) {
	return distance(span.start + span.count) - distance(span.start);
}

/**
 * Fills the width with the zoomed box.
 * @returns {void}
 */
function draw() {
	const scrollBar = height > window.innerHeight ? 18 : 0;
	const width = fixedWidth || Math.max(LEAST_WIDTH, window.innerWidth - scrollBar);
	const scale = (width - 2 * margin) / (breadth(zoomed) || 1);

	set(svg, { width, viewBox: `0 0 ${width} ${height}` });
	set(bar, { width: width - barX - margin });
	reset.hidden = zoomed === whole;
	for (const box of boxes) {
		const isInside = holds(zoomed, box);
		const isCaller = !isInside && holds(box, zoomed);

		box.group.classList.toggle("caller", isCaller);
		box.group.classList.toggle("hidden", !isInside && !isCaller);
		if (isInside)
			place(box, margin + (distance(box.start) - distance(zoomed.start)) * scale, breadth(box) * scale);
		else if (isCaller)
			place(box, margin, width - 2 * margin);
	}
}

/**
 * Names hold + and [, so the text itself matches too. Case counts only if the
 * text has a capital.
 * @param {string} text
 * @returns {(name: string) => boolean}
 */
function matcher(text) {
	const anyCase = text === text.toLowerCase();
	/** @type {(name: string) => boolean} */
	const literal = (name) => (anyCase ? name.toLowerCase() : name).includes(text);

	if (text === "")
		return () => false;
	// As a pattern, "[unknown]" would match nearly every name.
	if (boxes.some((box) => box.name === text) && /[[|]/.test(text))
		return literal;
	try {
		const pattern = new RegExp(text, anyCase ? "i" : "");

		return (name) => literal(name) || pattern.test(name);
	} catch {
		return literal;
	}
}

/**
 * A sample counts once, however many of its frames match.
 * @param {Box[]} found callers first, left to right
 * @param {Span} within
 * @returns {number}
 */
function samplesUnder(found, within) {
	let end = 0;
	let count = 0;

	for (const box of found) {
		if (holds(box, within))
			return within.count;
		if (box.start >= end && holds(within, box)) {
			count += box.count;
			end = box.start + box.count;
		}
	}
	return count;
}

/**
 * @param {number} part
 * @param {number} whole
 * @returns {string} which says 0 and 100 only if it is so
 */
function percent(part, whole) {
	const share = 100 * part / whole;
	const isExact = part === 0 || part === whole;

	return `${(isExact ? share : Math.min(99.99, Math.max(0.01, share))).toFixed(2)}%`;
}

/** @returns {void} */
function search() {
	const matches = matcher(field.value);
	const found = boxes.filter((box) =>
		box.group.classList.toggle("match", box.level > 0 && matches(box.name)));
	const count = samplesUnder(found, root);
	let report = `Matched${leastCount > 1 ? " at least" : ""} ${percent(count, root.count)}` +
		` (${count} ${unit}${count === 1 ? "" : "s"})`;

	if (zoomed !== root && zoomed !== whole)
		report += `, ${percent(samplesUnder(found, zoomed), zoomed.count)} of the zoom`;
	matched.textContent = field.value === "" ? "" : report;
}

/**
 * @param {Span} span
 * @returns {void}
 */
function zoom(span) {
	zoomed = span;
	draw();
	search();
}

/**
 * @param {Event} event
 * @returns {Box | undefined}
 */
function boxAt(event) {
	return boxOfGroup.get(/** @type {Element} */ (event.target).closest("g") ?? holder);
}

/**
 * @param {KeyboardEvent} event
 * @returns {void}
 */
function onKey(event) {
	const isFind = event.key === "f" && (event.ctrlKey || event.metaKey);

	if (event.key === "Escape") {
		field.value = "";
		zoom(whole);
	} else if (isFind || (event.key === "/" && event.target !== field)) {
		event.preventDefault();
		field.select();
		field.focus();
	}
}

svg.classList.add("live");
statusLine.textContent = HINT;
reset.textContent = "Reset zoom";
reset.addEventListener("click", () => zoom(whole));
field.addEventListener("input", search);
holder.addEventListener("click", (event) => zoom(boxAt(event) ?? zoomed));
svg.addEventListener("mouseover", (event) => {
	statusLine.textContent = boxAt(event)?.tooltip.replace("\n", " in ") ?? HINT;
});
window.addEventListener("keydown", onKey);
window.addEventListener("resize", draw);
draw();

// A tall graph opens at its root, and the header stays in view, over the boxes.
svg.appendChild(header);
window.addEventListener("scroll", () => set(header, { transform: `translate(0 ${window.scrollY})` }));
window.scrollTo(0, height);
