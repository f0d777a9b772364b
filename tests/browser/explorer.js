// Uses the explorer. The log is that of testdata/stall.sh: 200 samples a second on each of 4 CPUs.
"use strict";

const assert = require("node:assert/strict");
const fs = require("node:fs");
const zlib = require("node:zlib");
const { MARKUP, PHONE, TESTDATA, logOf, markupLog, runTests, write } = require("./harness.js");

const STALL = `${TESTDATA}/stall.pmclog.xz`;
const stall = write("out.html", STALL);

async function open(page, address) {
	await page.goto(address);
	await page.waitForSelector("#view > *");
}

async function drag(page, selector, from, to) {
	const { x, y, width, height } = await page.locator(selector).boundingBox();

	await page.mouse.move(x + from[0] * width, y + from[1] * height);
	await page.mouse.down();
	await page.mouse.move(x + to[0] * width, y + to[1] * height);
	await page.mouse.up();
}

async function type(page, selector, text) {
	await page.fill(selector, text);
	await page.press(selector, "Enter");
}

// Where a canvas has a colour, as the parts of its width.
function whereIs(page, selector, colour) {
	return page.locator(selector).evaluate((canvas, wanted) => {
		const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
		const found = [];

		for (let i = 0; i < data.length; i += 4)
			if (wanted.every((value, channel) => data[i + channel] === value))
				found.push(i / 4 % canvas.width / canvas.width);
		return found;
	}, colour);
}

function payloadOf(address) {
	return zlib.inflateSync(Buffer.from(fs.readFileSync(new URL(address), "utf8").match(/octet-stream">([^<]*)/)[1], "base64")).toString();
}

runTests({
	async "a stall is marked on the first screen, and one click leads to its function"(page) {
		await open(page, stall);
		const moment = page.locator("#moments button").first();
		const marks = await whereIs(page, "#lane-2 + canvas", [0x15, 0x18, 0x1b]);

		assert.match(await moment.textContent(), /CPU 2, 31.2s to 31.4s: 100% in demo_csum/);
		assert.ok((await moment.boundingBox()).y < 600);
		assert.ok(marks.length > 0 && marks.every((x) => Math.abs(60 * x - 31.3) < 1.5));
		await moment.click();
		assert.match(await page.textContent("#counts"), /: 40 samples in 31.2s to 31.4s/);
		await page.click("#tab-table");
		assert.match(await page.textContent("tbody tr"), /^100.00%40100.00%40if_demo.kodemo_csum$/);
	},

	async "a lane that falls silent stands out too"(page) {
		await open(page, write("out.html", logOf(`opening time=0; kernel; seq 0 5000 59999999 | awk '
			{ print "callchain cpu=0 pcs=copyout time=" $1 }
			$1 < 12000000 || $1 >= 12200000 { print "callchain cpu=1 pcs=copyout time=" $1 }'`)));
		assert.deepEqual(await page.locator("#moments button").allTextContents(), ["\u25b6 CPU 1, 12s to 12.2s: no samples"]);
	},

	async "a drag chooses a span, a click a lane, and a drag with Shift the base"(page) {
		await open(page, stall);
		await drag(page, "#lane-1 + canvas", [10.1 / 60, 0.5], [19.9 / 60, 0.5]);
		assert.match(await page.textContent("#counts"), /: 8000 samples in 10s to 20s/);
		await page.click("#lane-1 + canvas");
		await page.click("#lane-3");
		assert.match(await page.textContent("#counts"), /: 4000 samples/);
		await page.keyboard.down("Shift");
		await drag(page, "#heat", [30.5 / 60, 0.99], [34.5 / 60, 0.51]);
		assert.match(await page.textContent("#counts"), /base: 1800 samples in 30s to 34.5s/);
		assert.match(await page.textContent("#command"), / --from 10s --to 20s --base-from 30s --base-to 34.5s --cpu 1,3 /);
	},

	async "a search lights up when and where its functions ran"(page) {
		await open(page, stall);
		await page.keyboard.type("/^walk");
		assert.equal((await whereIs(page, "#lane-2 + canvas", [0x8e, 0x1f, 0xa8])).length, 0);
		assert.ok((await whereIs(page, "#lane-3 + canvas", [0x8e, 0x1f, 0xa8])).length > 0);
		assert.match(await page.textContent("#matched"), /^Matched [45]\.\d\d% /);
		await page.keyboard.type("(");
		assert.match(await page.textContent("#matched"), /^Not a valid pattern/);
	},

	async "a reload, a copied link and Back restore the state"(page, browser) {
		const other = await browser.newPage();
		const shown = async (own) => [await own.textContent("#command"), await own.textContent("#view"), await own.inputValue("#search")];

		await open(page, stall);
		await type(page, "#from", "1500ms");
		await page.selectOption("#lanes", "tid");
		await page.click("#lane-100030");
		await page.fill("#search", "a&b=#");
		await page.click("#tab-calls");
		const before = await shown(page);

		await type(page, "#hide", "csum");
		assert.notDeepEqual(await shown(page), before);
		await page.goBack();
		assert.deepEqual(await shown(page), before);
		await open(other, page.url());
		assert.deepEqual(await shown(other), before);
		await open(other, `${stall.replace("out", "./out")}#span=9-2&event=x&view=y&lanes=z&zoom=1e9&func=-1&focus=(&sort=q`);
		assert.match(await other.textContent("#flaws"), /^Not a valid pattern/);
	},

	async "the keyboard alone chooses, zooms and reads"(page) {
		const tabTo = async (id) => {
			for (let i = 0; i < 60 && await page.evaluate(() => document.activeElement.id) !== id; i++)
				await page.keyboard.press("Tab");
		};

		await open(page, stall);
		await tabTo("lane-0");
		await page.keyboard.press("Enter");
		await tabTo("to");
		await page.keyboard.type("10\n");
		await tabTo("flame");
		assert.match(await page.textContent("#status"), /^all: 2000 samples/);
		for (const key of ["ArrowDown", "ArrowDown", "ArrowDown", "Enter", "ArrowDown"])
			await page.keyboard.press(key);
		assert.match(await page.textContent("#status"), /^demo_rx . total \d+ samples.* self \d+ samples/);
		assert.ok(await page.isVisible("#unzoom"));
	},

	async "the flame graph starts at the leaves on request, and the table sorts"(page) {
		await open(page, `${write("out.html", `${TESTDATA}/demo.pmclog`)}#reverse=1&upwards=1`);
		await page.focus("#flame");
		for (const key of ["ArrowUp", "ArrowUp"])
			await page.keyboard.press(key);
		assert.match(await page.textContent("#status"), /^compute . total 560 samples, 14.00% /); // of leaf_a's 890
		await page.click("#tab-table");
		await page.click("#sort-total");
		assert.match(await page.textContent("tbody tr"), /2140pie(_start|main)$/);
		await page.click("#sort-function");
		await page.click("#sort-function");
		assert.match(await page.textContent("tbody tr"), /walk$/);
	},

	async "problems and unnamed samples come first, even with no script"(_, browser) {
		const page = await browser.newPage({ javaScriptEnabled: false });

		await page.goto(write("out.html", logOf("strays")));
		const notes = await page.textContent("h1 + #notes");

		assert.match(notes, /warning: the log has no closing record/);
		assert.match(notes, /1 of 31 samples \(3.23%\) has a named function/);
		assert.match(notes, /4 samples in \/lib\/absent.so: not found/);
	},

	async "source text is in the file only on request"(page) {
		const withSource = write("out.html", STALL, "--with-source", "--source-dir", `${TESTDATA}/roots/source`);

		assert.doesNotMatch(payloadOf(stall), /"lines"|return/);
		await open(page, `${withSource}#view=table`);
		await page.getByRole("button", { name: "compute" }).click();
		await page.click("#tab-lines");
		assert.match(await page.locator("tbody tr", { hasText: "%" }).first().textContent(), /leaf_a\(/);
	},

	async "what a filter left out is not in the file, and the filter stays"(page) {
		const address = write("out.html", STALL, "--ignore", "walk", "--no-idle");

		await open(page, address);
		assert.match(payloadOf(address), /"name":"leaf_a"/);
		assert.doesNotMatch(payloadOf(address), /"name":"(walk|cpu_idle)"/);
		assert.ok(await page.isDisabled("#ignore") && await page.isChecked("#no-idle"));
		assert.match(await page.textContent("#command"), / --ignore walk --no-idle /);
	},

	async "names stay text"(page) {
		await open(page, `${write("out.html", markupLog(), "--title", "</title><img src=x>")}#view=table&lanes=tid`);
		await page.getByRole("button", { name: MARKUP }).click();
		assert.match(await page.textContent("#lane-2"), /<\/script><img src=x/);
		assert.match(await page.textContent("#command"), / --callers '\^a<script>&b\$'$/);
		assert.equal(await page.locator("script").count(), 2);
		assert.equal(await page.locator("image, img").count(), 0);
	},

	async "a phone needs no sideways scrolling, and dark mode is dark"(_, browser) {
		const page = await browser.newPage({ ...PHONE, colorScheme: "dark" });

		await open(page, `${stall}#base=1s-2s`);
		for (const view of ["flame", "table", "calls", "lines"]) {
			await page.tap(`#tab-${view}`);
			assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 390, view);
		}
		assert.equal(await page.evaluate(() => getComputedStyle(document.body).backgroundColor), "rgb(23, 25, 28)");
	},
});
