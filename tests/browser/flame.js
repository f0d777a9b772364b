// Uses flame graphs. The counts are those of testdata/demo.sh.
"use strict";

const assert = require("node:assert/strict");
const { MARKUP, PHONE, TESTDATA, logOf, markupLog, runTests, write } = require("./harness.js");

const DEMO = `${TESTDATA}/demo.pmclog`;
const SLOWER = `${TESTDATA}/slower.pmclog.xz`;
const draw = (...options) => write("out.svg", ...options);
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
		assert.equal(await search(page, "^leaf_[[:lower:]]$"), "Matched 30.00% (1200 samples)");
		assert.match(await search(page, "leaf_("), /^Not a valid pattern: /);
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
			"lib_inner (390 samples, 9.75%) \u00b7 self: 390 samples, 9.75% \u00b7 /lib/libwork.so.1");
	},

	async "what has vanished stands beside the rest, and can be zoomed"(page) {
		await page.goto(draw(SLOWER, "--base", DEMO, "--base", DEMO));
		assert.equal(await share(page, "find_symdef"), 6); // 480 of 8000
		assert.equal(await search(page, "leaf_b"), "Matched 22.75% (910 samples); base 7.75%");
		assert.equal(await search(page, "find_symdef|_start"), "Matched 68.50% (2740 samples); base 59.50%");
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

	async "the address holds the zoom and the search"(page) {
		await page.goto(demo);
		await box(page, "demo_intr").click();
		await page.keyboard.type("/csum");
		await page.reload();
		assert.equal(await share(page, "demo_csum"), 56);
		assert.match(await page.textContent("#matched"), /^Matched 13.25%/);
		await page.goBack();
		assert.equal(await page.locator("#search").evaluate((field) => field.value), "");
		await page.goBack();
		assert.equal(await share(page, "demo_csum"), 13);
	},

	async "keys reach a frame, and zoom to it"(page) {
		await page.goto(demo);
		for (const key of ["ArrowUp", "ArrowRight", "ArrowUp", "ArrowUp", "Enter"])
			await page.keyboard.press(key);
		assert.match(await page.textContent("#status"), /^demo_intr \(950 samples/);
		assert.equal(await share(page, "demo_csum"), 56);
	},

	async "nothing in the header overlaps, and the status line stays in view"(page) {
		const deep = logOf(`opening; pie 1 /bin/pie 0x5000000; echo callchain flags=1 pid=1 pcs=walk${",walk.1".repeat(100)}`);

		await page.setViewportSize({ width: 700, height: 500 });
		await page.goto(draw(deep));
		await search(page, "walk");
		await page.evaluate(() => scrollTo(0, 300));
		await page.waitForFunction(() => document.getElementById("status").getBoundingClientRect().bottom <= 500);
		const [legend, matched] = await Promise.all(["#legend", "#matched"].map((id) => page.locator(id).boundingBox()));

		assert.ok(legend.y >= 0 && (matched.x >= legend.x + legend.width || matched.y >= legend.y + legend.height));
	},

	async "a phone gets text of its own size, and dark mode a dark page"(_, browser) {
		const page = await browser.newPage({ ...PHONE, colorScheme: "dark" });

		await page.goto(demo);
		const row = await box(page, "all").locator("rect").evaluate((rect) => rect.getBoundingClientRect().height * visualViewport.scale);

		assert.equal(Math.round(row), 16);
		assert.equal(await page.locator(".paper").evaluate((rect) => getComputedStyle(rect).fill), "rgb(23, 25, 28)");
	},

	async "an event's name does not get into the labels of a ratio"(page) {
		await page.goto(draw(logOf("two_events | sed 's/text=instructions/text=ops (all)/'"), "--ratio", "cycles/ops (all)"));
		assert.equal(await box(page, "leaf_a").locator("text").textContent(), "leaf_a");
	},

	async "a call graph fits a narrow window"(page) {
		await page.setViewportSize({ width: 400, height: 600 });
		await page.goto(draw(DEMO, "-f", "graph"));
		assert.ok(await page.evaluate(() => document.documentElement.getBoundingClientRect().width) <= 400);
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

runTests(tests);
