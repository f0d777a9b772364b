// Runs tests in the system's Chromium, and reports in TAP. tests/run sets up the environment.
"use strict";

const assert = require("node:assert/strict");
const { execFileSync } = require("node:child_process");
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");
const { pathToFileURL } = require("node:url");
const { chromium } = require("playwright-core");

const TESTDATA = path.join(process.env.TOP, "testdata");
const ROOT = path.join(TESTDATA, "roots/amd64");
const PHONE = { viewport: { width: 390, height: 800 }, isMobile: true, hasTouch: true };
const MARKUP = "a<script>&b";
const scratch = fs.mkdtempSync(path.join(os.tmpdir(), "browser-"));

process.on("exit", () => fs.rmSync(scratch, { recursive: true }));

function shell(command, input = "") {
	return execFileSync("sh", ["-ec", command], { input, encoding: "utf8", stdio: "pipe", cwd: scratch });
}

function newFile(name) {
	return path.join(fs.mkdtempSync(path.join(scratch, "file-")), name);
}

// Returns the address of what pmcgraph writes.
function write(name, ...options) {
	const file = newFile(name);

	execFileSync("pmcgraph", ["-q", "-r", ROOT, "-o", file, ...options], { stdio: "pipe" });
	return pathToFileURL(file).href;
}

// The script prints a story, with the functions of tests/story.sh.
function logOf(script, input) {
	const log = newFile("log");

	shell(`. "$TOP/tests/story.sh"; { ${script}; } | mklog >${log}`, input);
	return log;
}

// /bin/names has a function called MARKUP at 0x14e0, and _start at 0x1510.
function markupLog() {
	return logOf("cat", `initialize cputype=0x98
		procexec pid=1 dynaddr=0x5000000 text=/bin/names
		thr_create pid=1 tid=2 text=</script><img src=x>
		map_in pid=1 start=0x7000000 text=/]]><image href="x" onerror="alert(1)">
		callchain flags=1 pid=1 tid=2 pcs=0x50014e4,0x5001514 count=3
		callchain flags=1 pid=1 tid=2 pcs=0x7000010,0x5001514\n`);
}

function launch() {
	return chromium.launch({
		executablePath: shell("command -v chromium || command -v chrome").trim(),
		args: ["--disable-background-networking", "--disable-component-update",
			"--disable-sync", "--no-first-run", "--disable-quic"],
	});
}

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

async function runTests(tests) {
	const browser = await launch();

	for (const [name, test] of Object.entries(tests))
		await run(browser, name, test);
	await browser.close();
}

module.exports = { MARKUP, PHONE, TESTDATA, launch, logOf, markupLog, runTests, shell, write };
