/* Lists the options, and parses a command line by that list. */
#include <getopt.h>
#include <string.h>

#include "compat/array.h"

#include "message.h"
#include "values.h"

#define DEFAULT_ROWS 20

/* What getopt_long returns for an operand, and for the long form of row 0. */
#define OPERAND 1
#define FIRST_ROW 256

#define INTO(kind, member) take_##kind, offsetof(struct options, member)

/* clang-format off */
const struct option_row option_rows[] = {
	{ "output", 'o', "FILE", "write to FILE, compressed if it ends in .gz, .xz,\n"
	    ".zst or .bz2; - is standard output",
	    OPTIONS_COMMON, INTO(text, output) },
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
	    OPTIONS_IMAGES, INTO(word, roots) },
	{ "kernel-dir", 'k', "KERNELDIR", "seek the kernel and modules there first",
	    OPTIONS_IMAGES, INTO(word, kernel_dirs) },
	{ "map-path", 0, "FROM=TO", "seek the files under FROM under TO first",
	    OPTIONS_IMAGES, INTO(path_pair, mapped_paths) },
	{ "debug-dir", 0, "DIR", "seek debug files there first",
	    OPTIONS_IMAGES, INTO(word, debug_dirs) },
	{ "jit-dir", 0, "DIR", "name JIT code by perf-PID.map and jit-PID.dump\n"
	    "files there",
	    OPTIONS_IMAGES, INTO(word, jit_dirs) },
	{ "lines", 0, NULL, "show the file and line of each frame",
	    OPTIONS_PROFILE | OPTIONS_LISTING, INTO(flag, names.lines) },
	{ "no-inlines", 0, NULL, "do not show inlined calls as frames",
	    OPTIONS_PROFILE | OPTIONS_LISTING, INTO(flag, names.no_inlines) },
	{ "no-demangle", 0, NULL, "show C++ and Rust names as the linker has them",
	    OPTIONS_PROFILE | OPTIONS_LISTING, INTO(flag, names.no_demangle) },
	{ "rows", 0, "N", "list the top N in a table (default 20; 0 for all)",
	    OPTIONS_PROFILE | OPTIONS_INFO, INTO(number, rows), 0, 1000000000 },
	{ "event-name", 0, "NUMBER=NAME", "name an event that the log only numbers",
	    OPTIONS_COMMON, INTO(event_name, event_names) },
	{ "tsc-freq", 0, "HZ", "the clock rate of a log that has none",
	    OPTIONS_COMMON, INTO(frequency, tsc_freq) },
	{ "quiet", 'q', NULL, "leave out the summary and the hints",
	    OPTIONS_PROFILE | OPTIONS_RECORDS | OPTIONS_ARCHIVE, INTO(flag, quiet) },
	{ "jobs", 0, "N", "use N threads (default: one for each CPU)",
	    OPTIONS_COMMON, INTO(number, jobs), 1, 1024 },
	{ "help", 'h', NULL, "show this help",
	    OPTIONS_COMMON, INTO(flag, help) },
	{ "version", 0, NULL, "show the version",
	    OPTIONS_COMMON, INTO(flag, version) },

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

struct grammar {
	char letters[2 * COUNT_OF(option_rows) + 2];
	struct option names[COUNT_OF(option_rows)];
};

/* Operands come in their place, so that options may follow them everywhere. */
static struct grammar
grammar_of(unsigned groups)
{
	struct grammar grammar = { "-:" };
	char *letter = grammar.letters + strlen(grammar.letters);
	struct option *name = grammar.names;

	for (const struct option_row *row = option_rows; row->name; row++) {
		if ((row->groups & groups) == 0)
			continue;
		*name++ = (struct option){ row->name,
			row->argument ? required_argument : no_argument, NULL,
			FIRST_ROW + (int)(row - option_rows) };
		if (row->letter != 0)
			*letter++ = row->letter;
		if (row->letter != 0 && row->argument != NULL)
			*letter++ = ':';
	}
	return (grammar);
}

static const struct option_row *
row_of(int code)
{
	const struct option_row *row = option_rows;

	if (code >= FIRST_ROW)
		return (&option_rows[code - FIRST_ROW]);
	while (row->name != NULL && row->letter != code)
		row++;
	return (row);
}

static int
apply(struct options *options, const struct option_row *row, char *text)
{
	if (row->argument != NULL && text[0] == '\0')
		return (fail_usage("--%s needs a value that is not empty",
		    row->name));
	return (row->take((char *)options + row->member, row, text));
}

static int
take(struct options *options, int code, const char *word)
{
	if (code == OPERAND)
		return (take_word(&options->operands, NULL, optarg));
	if (code == ':')
		return (fail_usage("%s needs a value", word));
	if (code == '?' && optopt > 0 && optopt < FIRST_ROW)
		return (fail_usage("unknown option -%c", optopt));
	if (code == '?')
		return (fail_usage("unknown option %s", word));
	return (apply(options, row_of(code), optarg));
}

int
options_parse(struct options *options, unsigned groups, int argc, char **argv)
{
	struct grammar grammar = grammar_of(groups);
	int code, status = EX_OK;

	*options = (struct options){ .rows = DEFAULT_ROWS };
	while (status == EX_OK &&
	    (code = getopt_long(argc, argv, grammar.letters, grammar.names,
		 NULL)) != -1)
		status = take(options, code, argv[optind - 1]);
	for (; status == EX_OK && optind < argc; optind++)
		status = take_word(&options->operands, NULL, argv[optind]);
	return (status);
}

void
options_release(struct options *options)
{
	free(options->operands.all);
	free(options->roots.all);
	free(options->kernel_dirs.all);
	free(options->mapped_paths.all);
	free(options->debug_dirs.all);
	free(options->jit_dirs.all);
	free(options->event_names.all);
	free(options->events.all);
	free(options->processes.all);
	free(options->threads.all);
	free(options->pids.all);
	free(options->tids.all);
	free(options->cpus.all);
}
