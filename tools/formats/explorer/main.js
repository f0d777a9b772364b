// The explorer. Each change goes into the address, and the page follows that.
import { byId, make } from "../web/dom.js";
import { counted, percent } from "../web/figures.js";
import { amountText } from "./changes.js";
import { commandOf } from "./command.js";
import { connectControls, showControls } from "./controls.js";
import { readData } from "./data.js";
import { showHeatMap } from "./heatmap.js";
import { searchOf, selectionOf } from "./selection.js";
import { hashOf, readState } from "./state.js";
import { showTimeline, spanText } from "./timeline.js";
import { VIEWS, chosenRow } from "./views.js";

/** @import { Selection } from "./selection.js" */
/** @import { Page } from "./state.js" */

const HINT = "Point at a box or a lane for its figures.";

/** @type {Record<string, string>} */
const MEASURE_WORDS = {
	share: "Changes are in points of share",
	total: "Counts are for one run. Percentages and changes are of the base's whole",
	"per-second": "Counts are for one second. Percentages and changes are of the base's whole",
};

/**
 * @param {Page} page
 * @param {Selection} selection
 * @returns {string} what the views count
 */
function selectionText({ data, state }, { sides, measure }) {
	const [own, base] = sides.map((side) => `${side.unit === "sample" ? "" : `${amountText(side, side.total)} from `}${
		counted(side.samples, "sample")} in ${spanText(data, side.span)}`);

	if (base === undefined)
		return `${state.event}: ${own}. Percentages are of these.`;
	return `${state.event}: ${own}; base: ${base}. ${measure === state.measure ? "" : "These samples can be compared only by share. "}${
		MEASURE_WORDS[measure]}; ~ marks those within the noise of sampling. The command also allows for variation over time.`;
}

/**
 * @param {Page} page
 * @param {Selection} selection
 * @returns {string}
 */
function matchedText({ data, state }, { sides }) {
	const { nodes, flaw } = searchOf(data, state);

	if (state.search === "" || flaw !== "")
		return flaw;
	return `Matched ${sides.map((side) => {
		const count = side.ofNode.reduce((sum, own, node) => sum + own * nodes[node], 0);

		return `${percent(count, side.total)} (${amountText(side, count)})`;
	}).join("; base ")}`;
}

/**
 * @param {Page} page
 * @returns {void}
 */
function showPage(page) {
	const state = page.state = readState(page.data, location.hash.slice(1));
	const selection = selectionOf(page.data, state);
	const focused = document.activeElement;
	const holder = byId("view");
	const width = holder.clientWidth;
	const view = VIEWS.get(state.view) ?? VIEWS.get(state.view = "flame");
	const isEmpty = selection.sides.every((side) => side.total === 0);

	page.tell(HINT);
	showControls(page);
	showTimeline(page);
	showHeatMap(page);
	byId("matched").textContent = matchedText(page, selection);
	byId("counts").textContent = selectionText(page, selection);
	byId("command").textContent = commandOf(page.data, state, selection.tree.rows.all[chosenRow(page, selection)]?.name ?? "");
	holder.replaceChildren(...isEmpty || !view ? [make("p", {}, "No samples are in this selection.")] : view.show(page, selection, width));
	// The keyboard keeps its place, though the element there was made anew.
	if (focused && !focused.isConnected)
		(document.getElementById(focused.id) ?? byId(`tab-${state.view}`)).focus({ preventScroll: true });
}

/** @returns {Promise<void>} */
async function start() {
	const data = await readData(byId("payload").textContent ?? "");
	/** @type {Page} */
	const page = {
		data,
		state: readState(data, ""),
		tell: (text) => byId("status").textContent = text,
		update(changes, replaces = false) {
			const hash = hashOf(data, { ...page.state, ...changes });

			if (hash !== (location.hash || "#"))
				history[replaces ? "replaceState" : "pushState"](null, "", hash);
			showPage(page);
		},
	};
	let width = window.innerWidth;

	byId("loading").hidden = true;
	byId("page").hidden = false;
	connectControls(page);
	showPage(page);
	window.addEventListener("popstate", () => showPage(page));
	matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => showPage(page));
	// A phone's height changes as it scrolls.
	window.addEventListener("resize", () => {
		if (width !== window.innerWidth)
			showPage(page);
		width = window.innerWidth;
	});
}

byId("loading").textContent = "Reading the samples\u2026";
start().catch((error) => {
	byId("loading").hidden = false;
	byId("loading").textContent = `This page is damaged, or this browser is too old for it: ${error}`;
});
