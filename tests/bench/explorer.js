// node explorer.js FILE: how long a page takes in Chromium to open, and to draw each kind of change.
// A time ends when the browser has laid the page out and painted it.
"use strict";

const { pathToFileURL } = require("node:url");
const { launch } = require("../browser/harness.js");

const RUNS = 7;

function median(times) {
	return Math.round(times.sort((a, b) => a - b)[times.length >> 1]);
}

function timeChange(page, hash) {
	return page.evaluate((next) => new Promise((resolve) => requestAnimationFrame(() => {
		const start = performance.now();

		history.pushState(null, "", next);
		dispatchEvent(new Event("popstate"));
		setTimeout(() => resolve(performance.now() - start));
	})), `#${hash}`);
}

async function main() {
	const browser = await launch();
	const page = await browser.newPage({ viewport: { width: 1400, height: 900 } });
	const opens = [];

	for (let run = 0; run < RUNS; run++) {
		await page.goto("about:blank");
		await page.goto(pathToFileURL(process.argv[2]).href);
		opens.push(await (await page.waitForFunction(() => document.getElementById("flame") && performance.now())).jsonValue());
	}
	const end = parseFloat(await page.getAttribute("#to", "placeholder"));
	const lanes = await page.locator("#strips button").evaluateAll((all) => all.map((each) => each.id.slice(5)));
	const span = (run) => `${end * (run + 1) / 100}s-${end * 0.9}s`;
	const changes = {
		"a span": (run) => `span=${span(run)}`,
		"a lane": (run) => `cpu=${lanes[run % lanes.length]}`,
		"a span, with a base": (run) => `span=${span(run)}&base=${span(run + 20)}`,
		"a span, in the table": (run) => `span=${span(run)}&view=table`,
		"a span, from the leaves": (run) => `span=${span(run)}&reverse=1`,
		"a search": (run) => `search=${"aeioutsn"[run]}`,
		"hidden frames": (run) => `hide=^${"aeioutsn"[run]}`,
	};

	console.log(`  ${"opened".padEnd(28)} ${`${median(opens)}`.padStart(8)} ms`);
	for (const [label, hashOf] of Object.entries(changes)) {
		const times = [];

		for (let run = 0; run < RUNS; run++)
			times.push(await timeChange(page, hashOf(run)));
		console.log(`  ${label.padEnd(28)} ${`${median(times)}`.padStart(8)} ms`);
	}
	await browser.close();
}

main();
