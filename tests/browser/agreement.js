// For random choices in the explorer, its numbers are those of the command that it shows.
"use strict";

const assert = require("node:assert/strict");
const { logOf, runTests, shell, write } = require("./harness.js");

const CHAINS = [
	"flags=1 pcs=leaf_a,compute.1,main.2", "flags=1 pcs=leaf_b,compute.2,main.2", "flags=1 pcs=parse,main.1",
	"flags=1 pcs=leaf_a,walk.2,walk.1,walk.1,main.3", "flags=1 pcs=walk,walk.1,main.3", "flags=1 pcs=0x30,main.4",
	"flags=1 pcs=lib_inner,lib_work.1,parse.1,main.1", "pcs=copyout,sys_read.1,lib_work,parse.1,main.1",
	"pcs=cpu_idle,sched_idletd.1,fork_exit.1", "pcs=ithread_loop,fork_exit.2",
];
const PATTERNS = ["^leaf_[ab]$", "walk|mix", "libwork", "app\\.c", "[[:upper:]]|^p", "[unknown]", "^main$"];
let seed = 20261231;

function below(end) {
	seed = seed * 48271 % 2147483647;
	return seed % end;
}

function pick(items) {
	return items[below(items.length)];
}

// Nine seconds, with a clock whose ticks do not divide them evenly. Counter 0x20 has another rate.
function randomLog(counters, samples = 3000) {
	const lines = Array.from({ length: samples }, () => {
		const [pid, tid] = pick([[1, 10], [1, 11], [2, 20], [11, 110]]);
		const time = 7000 + below(9 * 2399987);
		const pmcid = pick(time > 15e6 ? [0, 0x10, 0x20] : [0, 0x10]);

		return `callchain time=${time} pmcid=${pmcid} cpu=${below(4)} pid=${pid} tid=${tid} ${pid === 11 ? CHAINS[8] : pick(CHAINS)}`;
	});

	return logOf(`echo initialize cputype=0x98 tsc_freq=2399987 time=5000; printf '%s\\n' ${counters.map((line) => `'${line}'`).join(" ")}
		kernel; echo proc_create pid=11 text=idle; pie 1 /bin/pie 0x5000000; library 1 /lib/libwork.so.1 0x7000000
		echo procfork pid=1 child=2; cat`, `${lines.join("\n")}\n`);
}

const CPU = [[0, 1000, "cycles"], [0x10, 500, "misses"], [0x20, 4000, "cycles"]]
	.map(([pmcid, rate, name]) => `pmcallocatedyn pmcid=${pmcid} flags=0x80 rate=${rate} text=${name}`);
const HEAP = [
	...CPU.map((line) => line.replace("cycles", "alloc-bytes").replace("misses", "live-bytes")),
	...["alloc-bytes", "live-bytes"].map((name) => `userdata data=0x45544f4e text=unit=bytes ${name}`),
];

async function chooseAtRandom(page, canCompare) {
	const span = () => ((from) => `${from / 1000}s-${(from + 2000 + below(3000)) / 1000}s`)(below(6000));
	const events = await page.locator("#event option").allTextContents();
	const lanes = await page.locator("#lanes option").evaluateAll((all) => all.map((option) => option.value));
	const choices = [
		["span", span()], ["span", span()], ["event", pick(events)], ["cpu", below(4)], ["cpu", below(4)],
		["no-idle", 1], [pick(["hide-kernel", "hide-user"]), 1], ["focus", pick(PATTERNS)], ["ignore", pick(PATTERNS)],
		["hide", pick(PATTERNS)], ["measure", pick(["share", "total", "per-second"])], ["process", "pie"],
		...lanes.includes("pid") ? [["pid", pick([1, 2])], ["tid", pick([10, 11])]] : [],
		...canCompare ? [["base", span()]] : [],
	].filter(() => below(3) === 0);

	await page.evaluate((hash) => new Promise((resolve) => {
		addEventListener("popstate", resolve, { once: true });
		location.hash = hash;
	}).then(() => {}), `${new URLSearchParams([...choices, ["view", "table"], ["try", below(1e9)]])}`);
}

// A row's words, without the marks of noise, for which the command has more tests.
function wordsOf(text) {
	return text.replaceAll("~", "").replace(/^([\d.]+) (.iB|bytes)$/, "$1$2").replace(/bytes$/, "B").trim().split(/\s+/).join(" ");
}

async function rowsOnPage(page, selector) {
	const rows = await page.locator(`${selector} tbody tr`).evaluateAll((all) =>
		all.map((row) => Array.from(row.cells, (cell) => cell.textContent)));

	return rows.map((cells) => cells.map(wordsOf));
}

async function rowsOfCommand(page, options) {
	const command = await page.textContent("#command");

	return shell(`${command} ${options}`).split("\n").filter((line) => /^ *[\d.]+% /.test(line)).map(wordsOf);
}

// The command has no column for the image in a comparison, and no counts for its totals.
async function checkTable(page) {
	const rows = await rowsOnPage(page, "#view");
	const shown = rows.map((cells) => (cells.length > 6 ? [0, 1, 2, 3, 4, 5, 7, 9, 11].map((index) => cells[index]) :
		cells.with(4, cells[4] === "[unknown]" ? "-" : cells[4])).join(" "));
	const wanted = (await rowsOfCommand(page, "--rows 0")).map((row) => row.replace(/ \[(new|vanished)\]$/, ""));

	assert.deepEqual(shown.sort(), wanted.sort());
	return rows;
}

// The command's first row is the function's own. Its trees have the direct calls where they start or fork.
async function checkCallsAndLines(page, name) {
	await page.getByRole("button", { name, exact: true }).first().click();
	const stacks = shell((await page.textContent("#command")).replace(/--callers .*/, "-f folded")).trim().split("\n")
		.map((line) => line.split(" ")).map(([frames, count]) => ({ frames: frames.split(";"), count: Number(count) }));

	for (const [id, neighbour] of [["#callers", (frames) => frames[frames.lastIndexOf(name) - 1]], ["#callees", (frames) => frames[frames.indexOf(name) + 1]]]) {
		const wanted = {};

		for (const { frames, count } of stacks.filter((stack) => stack.frames.includes(name) && neighbour(stack.frames)))
			wanted[neighbour(frames)] = (wanted[neighbour(frames)] ?? 0) + count;
		assert.deepEqual(Object.fromEntries((await rowsOnPage(page, id)).map((cells) => [cells[2], Number(cells[1])])), wanted);
	}
	await page.click("#tab-lines");
	const command = shell(await page.textContent("#command")).split("\n").map(wordsOf);

	for (const cells of (await rowsOnPage(page, "#view")).filter((each) => each[4] !== ""))
		assert.ok(command.some((line) => line.startsWith(cells.slice(0, 5).join(" ").replace(/^0.00% 0 /, ". . "))), `${cells} in ${command}`);
}

async function checkChoices(page, address, { tries, canCompare = true, hasCalls = false }) {
	let checked = 0;

	await page.goto(address);
	await page.waitForSelector("#flame");
	for (let i = 0; i < tries; i++) {
		await chooseAtRandom(page, canCompare);
		try {
			if (/ 0 samples in /.test(await page.textContent("#counts"))) {
				// No live-bytes is an answer, and no samples of another event an error.
				if (!/^live-bytes/.test(await page.textContent("#counts")))
					await assert.rejects(rowsOfCommand(page, ""), { status: 65 });
				continue;
			}
			const name = pick(await checkTable(page)).at(-1);

			if (hasCalls && name !== "[unknown]")
				await checkCallsAndLines(page, name);
			checked++;
		} catch (error) {
			error.stack = `${page.url()}\n${await page.textContent("#command")}\n${error.stack}`;
			throw error;
		}
	}
	assert.ok(checked > tries / 3);
}

const [FIRST, SECOND] = [randomLog(CPU), randomLog(CPU, 2000)];
const explore = (...options) => write("out.html", "--trust-files", ...options);

runTests({
	"one log": (page) => checkChoices(page, explore(FIRST), { tries: 40 }),
	"callers, callees and lines": (page) => checkChoices(page, explore(FIRST), { tries: 20, canCompare: false, hasCalls: true }),
	"several logs": (page) => checkChoices(page, explore(FIRST, SECOND), { tries: 20 }),
	"a base": (page) => checkChoices(page, explore(FIRST, "--base", SECOND), { tries: 20 }),
	"the heap": (page) => checkChoices(page, explore(randomLog(HEAP)), { tries: 20 }),
	"a page that was made with selectors": (page) =>
		checkChoices(page, explore(FIRST, "--from", "1.2345s", "--to", "8.1s", "--thread", "*", "--no-inlines"), { tries: 20 }),
});
