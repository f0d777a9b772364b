// Connects the fields of controls.html with the state.
import { button, byId, isSearchKey, make } from "../web/dom.js";
import { filterMatcher } from "../web/patterns.js";
import { laneOfTask } from "./activity.js";
import { givenValue, isGiven } from "./data.js";
import { FILTER_FLAGS, FILTER_PATTERNS, LANE_KINDS, isComparing, lengthText, sliceOfText, timeText } from "./state.js";
import { spanText } from "./timeline.js";
import { VIEWS } from "./views.js";

/** @import { LaneKind, Page, Span } from "./state.js" */

const MENUS = /** @type {const} */ (["event", "lanes", "measure"]);
const SPAN_FIELDS = /** @type {const} */ ([["span", "from", "to"], ["base", "base-from", "base-to"]]);
const LANE_WORDS = { cpu: "by CPU", process: "by command", pid: "by process", tid: "by thread" };

/**
 * @param {string} id
 * @returns {HTMLInputElement}
 */
function fieldCalled(id) {
	return /** @type {HTMLInputElement} */ (byId(id));
}

/**
 * @param {Page} page
 * @param {"span" | "base"} key
 * @param {string[]} ids
 * @returns {void}
 */
function readSpanFields(page, key, ids) {
	const { data } = page;
	const texts = ids.map((id) => fieldCalled(id).value.trim());
	const span = /** @type {Span} */ (texts.map((text, index) => text === "" ? [data.first, data.end][index] : sliceOfText(data, text)));

	if (span[0] < span[1])
		page.update({ [key]: texts.every((text) => text === "") ? null : span });
	else
		byId("flaws").textContent = span.some(Number.isNaN) ? "A time is a number such as 1.5s or 200ms." :
			`A span must end after it starts, and times are in steps of ${lengthText(data, 1)}.`;
}

/**
 * @param {Page} page
 * @param {(typeof FILTER_PATTERNS)[number]} key
 * @returns {void}
 */
function readPatternField(page, key) {
	const { value } = fieldCalled(key);
	const { flaw } = filterMatcher(value);

	if (flaw === "")
		page.update({ [key]: value });
	else
		byId("flaws").textContent = `${flaw}. It is not applied.`;
	fieldCalled(key).setAttribute("aria-invalid", `${flaw !== ""}`);
}

/**
 * @param {Page} page
 * @param {KeyboardEvent} event
 * @returns {void}
 */
function onPageKey(page, event) {
	if (isSearchKey(event)) {
		event.preventDefault();
		fieldCalled("search").select();
		fieldCalled("search").focus();
	} else if (event.key === "Escape") {
		page.update(page.state.search !== "" ? { search: "" } : { zoom: [] });
	}
}

/**
 * @param {Page} page
 * @returns {void}
 */
export function connectControls(page) {
	const { data } = page;
	const hasBase = data.sides.length > 1;

	// Ids mean nothing across two runs.
	byId("lanes").append(...LANE_KINDS.slice(0, hasBase ? 2 : 4).map((kind) => make("option", { value: kind }, LANE_WORDS[kind])));
	byId("event").append(...data.series.slice(0, hasBase ? 1 : undefined).map(({ event }) => make("option", { value: event }, event)));
	byId("event-label").hidden = byId("event").children.length < 2;
	byId("tabs").append(...Array.from(VIEWS, ([view, { label }]) => button(label, () => page.update({ view }), { id: `tab-${view}` })));
	for (const key of MENUS)
		byId(key).onchange = () => page.update({ [key]: fieldCalled(key).value });
	for (const key of FILTER_FLAGS)
		byId(key).onchange = () => page.update({ [key]: fieldCalled(key).checked });
	for (const key of FILTER_PATTERNS)
		byId(key).onchange = () => readPatternField(page, key);
	for (const [key, ...ids] of SPAN_FIELDS)
		for (const [index, id] of ids.entries()) {
			byId(id).onchange = () => readSpanFields(page, key, ids);
			fieldCalled(id).placeholder = key === "base" ? "" : timeText(data, [data.first, data.end][index]);
		}
	// Typing leaves one entry in the history, and not one for each key.
	byId("search").oninput = () => page.update({ search: fieldCalled("search").value }, page.state.search !== "");
	byId("copy").onclick = () => {
		getSelection()?.selectAllChildren(byId("command"));
		navigator.clipboard?.writeText(byId("command").textContent ?? "").then(() => page.tell("The command is copied."), () => {});
	};
	window.addEventListener("keydown", (event) => onPageKey(page, event));
}

/**
 * @param {Page} page
 * @param {LaneKind} kind
 * @returns {string}
 */
function chosenText({ data, state }, kind) {
	const keys = state[kind];
	const task = kind === "cpu" ? undefined : data.tasks.find((each) => laneOfTask(each, kind).key === keys[0]);

	if (!task)
		return `${kind === "cpu" ? "CPU" : kind} ${keys.join(", ")}`;
	return laneOfTask(task, kind).label + (keys.length > 1 ? ` and ${keys.length - 1} more` : "");
}

/**
 * @param {Page} page
 * @returns {HTMLElement[]} a button to undo each choice, and those that zoom the timeline
 */
function makeChips(page) {
	const { data, state, update } = page;
	/** @type {(text: string, key: string, value: null | []) => HTMLElement} */
	const chip = (text, key, value) => button(`${text} \u00d7`, () => update({ [key]: value }), { id: `clear-${key}`, "aria-label": `Clear ${text}` });

	return [
		state.span && chip(spanText(data, state.span), "span", null),
		state.base && chip(`base ${spanText(data, state.base)}`, "base", null),
		...LANE_KINDS.map((kind) => state[kind].length > 0 ? chip(chosenText(page, kind), kind, []) : null),
		state.span && `${state.span}` !== `${state.window}` ? button("Zoom to the span", () => update({ window: state.span }), { id: "zoom-time" }) : null,
		state.window && button("Show all time", () => update({ window: null }), { id: "unzoom-time" }),
	].filter((element) => element !== null);
}

/**
 * @param {Page} page
 * @returns {void}
 */
export function showControls(page) {
	const { data, state } = page;

	for (const key of [...MENUS, ...FILTER_PATTERNS, /** @type {const} */ ("search")])
		fieldCalled(key).value = state[key];
	for (const key of FILTER_FLAGS)
		fieldCalled(key).checked = state[key];
	for (const key of [...FILTER_FLAGS, ...FILTER_PATTERNS].filter((each) => isGiven(data, each)))
		Object.assign(fieldCalled(key), { disabled: true, checked: true, value: givenValue(data, key) ?? "",
			title: "The page was made with this filter." });
	for (const key of FILTER_PATTERNS)
		fieldCalled(key).removeAttribute("aria-invalid");
	for (const [key, ...ids] of SPAN_FIELDS)
		for (const [index, id] of ids.entries())
			fieldCalled(id).value = state[key] ? timeText(data, state[key][index]) : "";
	for (const view of VIEWS.keys())
		byId(`tab-${view}`).setAttribute("aria-current", `${view === state.view}`);
	byId("measure-label").hidden = !isComparing(data, state);
	byId("chips").replaceChildren(...makeChips(page));
	byId("flaws").textContent = FILTER_PATTERNS.map((key) => filterMatcher(state[key]).flaw).join("");
}
