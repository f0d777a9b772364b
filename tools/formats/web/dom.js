// Makes and finds elements. A string only ever becomes text.

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string | number | boolean>} attributes
 * @param {(Node | string)[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function make(tag, attributes = {}, ...children) {
	const element = /** @type {HTMLElementTagNameMap[Tag]} */ (
		document.createElementNS("http://www.w3.org/1999/xhtml", tag));

	setAll(element, attributes).append(...children);
	return element;
}

/**
 * @param {Element} element
 * @param {Record<string, string | number | boolean>} attributes
 * @returns {Element}
 */
export function setAll(element, attributes) {
	for (const [name, value] of Object.entries(attributes))
		element.setAttribute(name, String(value));
	return element;
}

/**
 * @param {string} text
 * @param {() => void} action
 * @param {Record<string, string | number | boolean>} attributes
 * @returns {HTMLButtonElement}
 */
export function button(text, action, attributes = {}) {
	const element = make("button", { type: "button", ...attributes }, text);

	element.addEventListener("click", action);
	return element;
}

/**
 * @param {string} id
 * @returns {HTMLElement}
 */
export function byId(id) {
	return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * Whether a key asks for the search field.
 * @param {KeyboardEvent} event
 * @returns {boolean}
 */
export function isSearchKey(event) {
	return event.key === "/" && !(event.target instanceof HTMLInputElement && event.target.type !== "checkbox");
}
