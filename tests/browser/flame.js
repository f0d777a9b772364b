// Uses flame graphs in the system's Chromium, and reports in TAP. tests/run
// sets up the environment. The counts are those of testdata/demo.sh.
"use strict";

const assert = require("node:assert/strict");
const { execFileSync } = require("node:child_process");
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");
const { pathToFileURL } = require("node:url");
const { chromium } = require("playwright-core");

const ROOT = path.join(process.env.TOP, "testdata/roots/amd64");
const MARKUP = "a<script>&b";
const scratch = fs.mkdtempSync(path.join(os.tmpdir(), "flame-"));

function shell(command) {
	return execFileSync("sh", ["-ec", command], { encoding: "utf8" }).trim();
}

function draw(log, ...options) {
	const svg = path.join(fs.mkdtempSync(path.join(scratch, "graph-")), "out.svg");

	execFileSync("pmcgraph", [log, "-q", "-r", ROOT, "-o", svg, ...options]);
	return pathToFileURL(svg).href;
}

// /bin/names has a function called MARKUP at 0x14e0, and _start at 0x1510.
function markupLog() {
	const log = path.join(scratch, "markup");

	fs.writeFileSync(log, execFileSync("mklog", { input: `initialize cputype=0x98
		procexec pid=1 dynaddr=0x5000000 text=/bin/names
		map_in pid=1 start=0x7000000 text=/]]><image href="x" onerror="alert(1)">
		callchain flags=1 pid=1 pcs=0x50014e4,0x5001514 count=3
		callchain flags=1 pid=1 pcs=0x7000010,0x5001514\n` }));
	return log;
}

const DEMO = path.join(process.env.TOP, "testdata/demo.pmclog");
const SLOWER = path.join(process.env.TOP, "testdata/slower.pmclog.xz");
const demo = draw(DEMO);

// The first box of a function.
function box(page, name) {
	return page.locator("#boxes > g").filter({ hasText: `${name} (` }).first();
}

async function share(page, name) {
	const width = async (of) => (await box(page, of).locator("rect").boundingBox()).width + 1;

	return Math.round(100 * await width(name) / await width("all"));
}

async function search(page, text) {
	await page.fill("#search", text);
	return page.textContent("#matched");
}

const tests = {
	async "a click zooms, and the button zooms out"(page) {
		await page.goto(demo);
		assert.equal(await share(page, "demo_csum"), 13); // 530 of 4000
		assert.equal(await page.isVisible("#reset"), false);
		await box(page, "demo_intr").click();
		assert.equal(await share(page, "demo_intr"), 100);
		assert.equal(await share(page, "ithread_loop"), 100);
		assert.equal(await share(page, "demo_csum"), 56); // 530 of 950
		assert.equal(await box(page, "main").isVisible(), false);
		await page.click("#reset");
		assert.equal(await share(page, "demo_csum"), 13);
		assert.equal(await box(page, "main").isVisible(), true);
	},

	async "a zoom gives a narrow box its whole name"(page) {
		const label = () => box(page, "relocate_objects").locator("text").textContent();

		await page.goto(demo);
		assert.match(await label(), /^relo.*\.\.$/);
		await box(page, "rtld_start").click();
		assert.equal(await label(), "relocate_objects");
	},

	async "a search marks its matches, and counts a sample once"(page) {
		const colour = (name) => box(page, name).locator("rect")
			.evaluate((rect) => getComputedStyle(rect).fill);

		await page.goto(demo);
		const before = [await colour("walk"), await colour("main")];

		assert.equal(await search(page, "walk"), "Matched 11.00% (440 samples)");
		assert.notEqual(await colour("walk"), before[0]);
		assert.equal(await colour("main"), before[1]);
		assert.equal(await search(page, "^leaf_[ab]$"), "Matched 30.00% (1200 samples)");
		assert.equal(await search(page, "leaf_("), "Matched 0.00% (0 samples)");
	},

	async "keys search within a zoom, and reset both"(page) {
		await page.goto(demo);
		await box(page, "compute").click();
		await page.keyboard.type("/leaf_a");
		assert.equal(await page.textContent("#matched"),
			"Matched 22.25% (890 samples), 64.37% of the zoom"); // 560 of 870
		await page.keyboard.press("Escape");
		assert.equal(await page.textContent("#matched"), "");
		assert.equal(await share(page, "compute"), 22);
	},

	async "pointing at a box shows its image and share"(page) {
		await page.goto(demo);
		await box(page, "lib_inner").hover();
		assert.equal(await page.textContent("#status"),
			"lib_inner (390 samples, 9.75%) in /lib/libwork.so.1");
	},

	async "what has vanished stands beside the rest, and can be zoomed"(page) {
		await page.goto(draw(SLOWER, "--base", DEMO, "--base", DEMO));
		assert.equal(await share(page, "find_symdef"), 6); // 480 of 8000
		assert.equal(await search(page, "leaf_b"), "Matched 22.75% (910 samples)");
		await page.keyboard.press("Escape");
		await box(page, "rtld_start").click();
		assert.equal(await box(page, "main").isVisible(), false);
		assert.ok((await box(page, "find_symdef").locator("rect").boundingBox()).width > 1100);
		await page.click("#reset");
		await box(page, "compute").click();
		assert.equal(await box(page, "find_symdef").isVisible(), false);
		assert.equal(await share(page, "leaf_b"), 62); // 910 of 1470
	},

	async "the width follows the window, unless it was given"(page) {
		const width = async () => (await box(page, "all").locator("rect").boundingBox()).width;

		await page.setViewportSize({ width: 800, height: 600 });
		await page.goto(demo);
		assert.equal(await width(), 779);
		await page.goto(draw(DEMO, "--width", "500"));
		assert.equal(await width(), 479);
		const legend = await page.locator("#legend").boundingBox();

		assert.ok((await page.locator("#search").boundingBox()).y >= legend.y + legend.height);
	},

	async "a name like markup stays text"(page) {
		await page.goto(draw(markupLog()));
		await box(page, MARKUP).click();
		assert.equal(await box(page, MARKUP).locator("text").textContent(), MARKUP);
		assert.match(await search(page, "<script>"), /^Matched 75.00%/);
		await page.keyboard.press("Escape");
		await box(page, "+0x10").click();
		assert.match(await page.textContent("#status"), /^\]\]><image href="x" onerror/);
		assert.equal(await page.locator("script").count(), 1);
		assert.equal(await page.locator("image, img").count(), 0);
	},

	async "with scripts off, labels fit and colours follow the legend"(_, browser) {
		const page = await browser.newPage({ javaScriptEnabled: false });
		const channels = async (rect) =>
			(await rect.getAttribute("fill")).match(/\w\w/g).map((hex) => parseInt(hex, 16));

		await page.goto(demo);
		assert.equal(await page.locator("#search").count(), 0);
		for (const group of await page.locator("#boxes > g:has(text)").all()) {
			const rect = await group.locator("rect").boundingBox();
			const label = await group.locator("text").boundingBox();

			assert.ok(label.x >= rect.x && label.x + label.width <= rect.x + rect.width);
		}
		for (const [name, kind] of [["copyout", "kernel"], ["demo_rx", "module"], ["main", "user"]]) {
			const shade = await channels(box(page, name).locator("rect"));
			const key = await channels(page.locator(`#legend rect:has(+ text:text-is("${kind}"))`));

			assert.ok(shade.every((value, i) => Math.abs(value - key[i]) < 30), name);
		}
	},
};

async function run(browser, name, test) {
	const page = await browser.newPage({ viewport: { width: 1200, height: 800 } });
	const surprises = [];

	page.setDefaultTimeout(20000);
	page.on("pageerror", (error) => surprises.push(error.message));
	page.on("dialog", (dialog) => surprises.push(dialog.type()) && dialog.dismiss());
	page.on("request", (request) => request.isNavigationRequest() || surprises.push(request.url()));
	try {
		await test(page, browser);
		assert.deepEqual(surprises, []);
		console.log(`ok - ${name}`);
	} catch (error) {
		console.log(`not ok - ${name}\n${error.stack.replace(/^/gm, "# ")}`);
	}
	await page.close();
}

async function main() {
	const browser = await chromium.launch({
		executablePath: shell("command -v chromium || command -v chrome"),
		args: ["--disable-background-networking", "--disable-component-update",
			"--disable-sync", "--no-first-run", "--disable-quic"],
	});

	for (const [name, test] of Object.entries(tests))
		await run(browser, name, test);
	await browser.close();
	fs.rmSync(scratch, { recursive: true });
}

main();
