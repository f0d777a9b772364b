/* SPDX-License-Identifier: BSD-2-Clause */
/* Lists the options. */
#include <stdio.h>
#include <stdlib.h>

#include "values.h"

#define INTO(kind, member) parse_##kind, offsetof(struct options, member)
#define PRODUCERS (OPTIONS_RING | OPTIONS_RECORDER)

/* clang-format off */
static const struct option_row shared_rows[] = {
	{ "output", 'o', "FILE", "write to FILE, compressed if it ends in .gz, .xz,\n"
	    ".zst or .bz2; - is standard output",
	    OPTIONS_COMMON | OPTIONS_RING, INTO(text, output) },
	{ "format", 'f', "FORMAT", "write in FORMAT, regardless of FILE's extension",
	    OPTIONS_PROFILE, INTO(text, format) },
	{ "json", 0, NULL, "write one JSON object, with all rows",
	    OPTIONS_INFO, INTO(flag, json) },
	{ "sort", 0, NULL, "sort the records by time",
	    OPTIONS_RECORDS, INTO(flag, sort) },
	{ "symbols", 0, NULL, "name the function and the image of each address",
	    OPTIONS_LISTING, INTO(flag, symbols) },
	{ "numbers", 0, NULL, "write numbers without quotes, except addresses",
	    OPTIONS_JSON, INTO(flag, numbers) },
	{ "context", 0, NULL, "give each sample its seconds since the start, and\n"
	    "the names of its process and thread",
	    OPTIONS_JSON, INTO(flag, context) },
	{ "root", 'r', "ROOT", "find the recording machine's files under ROOT,\n"
	    "a directory or a tarball",
	    OPTIONS_IMAGES | OPTIONS_RECORDS, INTO(word, roots) },
	{ "kernel-dir", 'k', "KERNELDIR", "search KERNELDIR first for the kernel and modules",
	    OPTIONS_IMAGES, INTO(word, kernel_dirs) },
	{ "map-path", 0, "FROM=TO", "for a logged path that starts with FROM, first\n"
	    "try it with that prefix replaced by TO",
	    OPTIONS_IMAGES | OPTIONS_PMCSTAT, INTO(path_pair, mapped_paths) },
	{ "jail-root", 0, "[PID=]DIR", "the root directory of programs started by jexec,\n"
	    "jail or chroot, or of PID and its descendants",
	    OPTIONS_IMAGES | OPTIONS_PMCSTAT, INTO(word, jail_roots) },
	{ "debug-dir", 0, "DIR", "search DIR first for debug files",
	    OPTIONS_IMAGES | OPTIONS_PMCSTAT, INTO(word, debug_dirs) },
	{ "jit-dir", 0, "DIR", "search DIR for the perf-PID.map and jit-PID.dump\n"
	    "files that name JIT code",
	    OPTIONS_IMAGES | OPTIONS_PMCSTAT, INTO(word, jit_dirs) },
	{ "trust-files", 0, NULL, "use a file's symbols even if the call chains\n"
	    "do not confirm that it is the build that ran",
	    OPTIONS_IMAGES | OPTIONS_PMCSTAT, INTO(flag, trust_files) },
	{ "lines", 0, NULL, "show the file and line of each frame",
	    OPTIONS_PROFILE | OPTIONS_LISTING, INTO(flag, names.lines) },
	{ "no-inlines", 0, NULL, "do not show inlined calls as frames",
	    OPTIONS_PROFILE | OPTIONS_LISTING, INTO(flag, names.no_inlines) },
	{ "no-inferred", 0, NULL, "do not infer callers missing from a call chain",
	    OPTIONS_PROFILE, INTO(flag, names.no_inferred) },
	{ "no-demangle", 0, NULL, "do not demangle C++ and Rust names",
	    OPTIONS_PROFILE | OPTIONS_LISTING, INTO(flag, names.no_demangle) },
	{ "rows", 0, "N", "list the top N rows (default 20; 0 for all)",
	    OPTIONS_PROFILE | OPTIONS_INFO, INTO(number, rows), 0, 1000000000 },
	{ "event-name", 0, "NUMBER=NAME", "name an event that has only a number in the log",
	    OPTIONS_COMMON | OPTIONS_PMC, INTO(event_name, event_names) },
	{ "tsc-freq", 0, "HZ", "the clock rate, if the log does not record it",
	    OPTIONS_COMMON | OPTIONS_RING, INTO(frequency, tsc_freq) },
	{ "quiet", 'q', NULL, "do not print the summary, hints or progress",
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
	{ "from", 0, "TIME", "samples from TIME on, measured from the log's\n"
	    "start: 1.5s, 200ms, or 5000t (ticks)",
	    OPTIONS_SELECTORS, INTO(time, from) },
	{ "to", 0, "TIME", "samples before TIME, measured the same way",
	    OPTIONS_SELECTORS, INTO(time, to) },
	{ "invert", 'x', NULL, "select the samples that do not match instead",
	    OPTIONS_SELECTORS, INTO(flag, invert) },
	{ NULL },
};
/* clang-format on */

void
options_list(const struct option_row *rows[OPTIONS_MAX], struct syntax syntax)
{
	const struct option_row **last = rows + OPTIONS_MAX - 1, *row;

	for (row = syntax.own; row != NULL && row->parse != NULL && rows < last;
	     row++)
		*rows++ = row;
	for (row = shared_rows; row->parse != NULL && rows < last; row++)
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
	for (size_t i = 0; i < options->given_count; i++)
		free(options->given[i].text);
	free(options->given);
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
