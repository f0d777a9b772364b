// Puts figures into words, as phrases.c does.

/**
 * As printf(3), which rounds an exact half to the even digit.
 * @param {number} number
 * @param {number} decimals
 * @returns {string}
 */
export function fixed(number, decimals) {
	const exact = number.toFixed(decimals + 30);

	return /[02468]\.?50{29}$/.test(exact) ? exact.slice(0, -30).replace(/\.$/, "") : number.toFixed(decimals);
}

/**
 * @param {number} part
 * @param {number} whole
 * @returns {string} which says 0 and 100 only if it is so
 */
export function percent(part, whole) {
	const share = part === 0 ? 0 : 100 * part / whole;
	const isExact = part === 0 || part === whole;

	return `${fixed(isExact ? share : Math.min(99.99, Math.max(0.01, share)), 2)}%`;
}

/**
 * @param {number} count
 * @param {string} noun
 * @returns {string}
 */
export function counted(count, noun) {
	return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

/**
 * @param {number} bytes
 * @returns {string}
 */
export function sizeInWords(bytes) {
	const units = ["bytes", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"];
	let unit = 0;

	for (; bytes >= 1023.95 && unit + 1 < units.length; unit++)
		bytes /= 1024;
	return `${fixed(bytes, unit > 0 ? 1 : 0)} ${units[unit]}`;
}
