/* Lists the options. */
#include <stdio.h>
#include <stdlib.h>

#include "values.h"

#define INTO(kind, member) take_##kind, offsetof(struct options, member)
#define PRODUCERS (OPTIONS_RING | OPTIONS_RECORDER)

/* clang-format off */
static const struct option_row shared_rows[] = {
	{ "output", 'o', "FILE", "write to FILE, compressed if it ends in .gz, .xz,\n"
	    ".zst or .bz2; - is standard output",
	    OPTIONS_COMMON | OPTIONS_RING, INTO(text, output) },
	{ "format", 'f', "FORMAT", "write in FORMAT, whatever FILE's extension",
	    OPTIONS_PROFILE, INTO(text, format) },
	{ "json", 0, NULL, "write one JSON object, with all rows",
	    OPTIONS_INFO, INTO(flag, json) },
	{ "sort", 0, NULL, "put the records in order of time",
	    OPTIONS_RECORDS, INTO(flag, sort) },
	{ "symbols", 0, NULL, "name the function and the image of each address",
	    OPTIONS_LISTING, INTO(flag, symbols) },
	{ "numbers", 0, NULL, "write numbers unquoted, but for addresses",
	    OPTIONS_JSON, INTO(flag, numbers) },
	{ "root", 'r', "ROOT", "find the recording machine's files under ROOT,\n"
	    "a directory or a tarball",
	    OPTIONS_IMAGES | OPTIONS_RECORDS, INTO(word, roots) },
	{ "kernel-dir", 'k', "KERNELDIR", "seek the kernel and modules there first",
	    OPTIONS_IMAGES, INTO(word, kernel_dirs) },
	{ "map-path", 0, "FROM=TO", "seek the files under FROM under TO first",
	    OPTIONS_IMAGES | OPTIONS_PMCSTAT, INTO(path_pair, mapped_paths) },
	{ "jail-root", 0, "[PID=]DIR", "the root of what jexec, jail or chroot started,\n"
	    "or of process PID and its descendants",
	    OPTIONS_IMAGES | OPTIONS_PMCSTAT, INTO(word, jail_roots) },
	{ "debug-dir", 0, "DIR", "seek debug files there first",
	    OPTIONS_IMAGES | OPTIONS_PMCSTAT, INTO(word, debug_dirs) },
	{ "jit-dir", 0, "DIR", "name JIT code by perf-PID.map and jit-PID.dump\n"
	    "files there",
	    OPTIONS_IMAGES | OPTIONS_PMCSTAT, INTO(word, jit_dirs) },
	{ "trust-files", 0, NULL, "take names from files that the call chains\n"
	    "contradict or do not confirm",
	    OPTIONS_IMAGES | OPTIONS_PMCSTAT, INTO(flag, trust_files) },
	{ "lines", 0, NULL, "show the file and line of each frame",
	    OPTIONS_PROFILE | OPTIONS_LISTING, INTO(flag, names.lines) },
	{ "no-inlines", 0, NULL, "do not show inlined calls as frames",
	    OPTIONS_PROFILE | OPTIONS_LISTING, INTO(flag, names.no_inlines) },
	{ "no-inferred", 0, NULL, "do not put back callers that a chain has skipped",
	    OPTIONS_PROFILE, INTO(flag, names.no_inferred) },
	{ "no-demangle", 0, NULL, "show C++ and Rust names as the linker has them",
	    OPTIONS_PROFILE | OPTIONS_LISTING, INTO(flag, names.no_demangle) },
	{ "rows", 0, "N", "list the top N (default 20; 0 for all)",
	    OPTIONS_PROFILE | OPTIONS_INFO, INTO(number, rows), 0, 1000000000 },
	{ "event-name", 0, "NUMBER=NAME", "name an event that the log only numbers",
	    OPTIONS_COMMON | OPTIONS_PMC, INTO(event_name, event_names) },
	{ "tsc-freq", 0, "HZ", "the clock rate of a log that has none",
	    OPTIONS_COMMON | OPTIONS_RING, INTO(frequency, tsc_freq) },
	{ "quiet", 'q', NULL, "leave out the summary, the hints and the progress",
	    OPTIONS_COMMON | PRODUCERS,
	    INTO(flag, quiet) },
	{ "jobs", 0, "N", "use N threads (default: one for each CPU)",
	    OPTIONS_COMMON | OPTIONS_PMC, INTO(number, jobs), 1, 1024 },
	{ "help", 'h', NULL, "show this help",
	    OPTIONS_COMMON | OPTIONS_PMC | PRODUCERS, INTO(flag, help) },
	{ "version", 0, NULL, "show the version",
	    OPTIONS_COMMON | OPTIONS_PMC | PRODUCERS, INTO(flag, version) },

	{ "event", 'e', "LIST", "events, by name or number",
	    OPTIONS_SELECTORS, INTO(words, events) },
	{ "pid", 0, "LIST", "processes, by id",
	    OPTIONS_SELECTORS, INTO(ranges, pids), 0, INT32_MAX },
	{ "tid", 0, "LIST", "threads, by id",
	    OPTIONS_SELECTORS, INTO(ranges, tids), 0, INT32_MAX },
	{ "cpu", 0, "LIST", "CPUs, as in 0-3,8",
	    OPTIONS_SELECTORS, INTO(ranges, cpus), 0, UINT16_MAX },
	{ "process", 0, "LIST", "processes, by name or pattern, as in 'ssh*'",
	    OPTIONS_SELECTORS, INTO(words, processes) },
	{ "thread", 0, "LIST", "threads, by name or pattern",
	    OPTIONS_SELECTORS, INTO(words, threads) },
	{ "jail", 0, "LIST", "jails, by name or pattern; 0 is the host",
	    OPTIONS_SELECTORS, INTO(words, jails) },
	{ "kernel", 0, NULL, "samples taken in kernel mode",
	    OPTIONS_SELECTORS, INTO(flag, kernel) },
	{ "user", 0, NULL, "samples taken in user mode",
	    OPTIONS_SELECTORS, INTO(flag, user) },
	{ "from", 0, "TIME", "from TIME after the start on: 1.5s, 200ms, or in\n"
	    "ticks, 5000t",
	    OPTIONS_SELECTORS, INTO(time, from) },
	{ "to", 0, "TIME", "before TIME after the start",
	    OPTIONS_SELECTORS, INTO(time, to) },
	{ "invert", 'x', NULL, "take all the other samples instead",
	    OPTIONS_SELECTORS, INTO(flag, invert) },
	{ NULL },
};
/* clang-format on */

void
options_list(const struct option_row *rows[OPTIONS_MAX], struct syntax syntax)
{
	const struct option_row **last = rows + OPTIONS_MAX - 1, *row;

	for (row = syntax.own; row != NULL && row->take != NULL && rows < last;
	     row++)
		*rows++ = row;
	for (row = shared_rows; row->take != NULL && rows < last; row++)
		if ((row->groups & syntax.groups) != 0)
			*rows++ = row;
	*rows = NULL;
}

struct spelling
option_spelling(const struct option_row *row)
{
	struct spelling spelling = { .text = { '-', row->letter } };

	if (row->name != NULL)
		snprintf(spelling.text, sizeof(spelling.text), "--%s",
		    row->name);
	return (spelling);
}

void
options_release(struct options *options)
{
	free(options->operands.all);
	free(options->roots.all);
	free(options->kernel_dirs.all);
	free(options->mapped_paths.all);
	free(options->jail_roots.all);
	free(options->debug_dirs.all);
	free(options->jit_dirs.all);
	free(options->event_names.all);
	free(options->events.all);
	free(options->processes.all);
	free(options->threads.all);
	free(options->jails.all);
	free(options->pids.all);
	free(options->tids.all);
	free(options->cpus.all);
}
