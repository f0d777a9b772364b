/* SPDX-License-Identifier: BSD-2-Clause */
/* Lists pmcstat's flags, and checks how they go together. */
#include <sys/stat.h>

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "libpmclog/support/hex.h"
#include "pmclog.h"
#include "tools/cli/message.h"
#include "tools/command/output/output.h"

#include "listen.h"
#include "request.h"

#define SEPARATORS ", \t\n"

int
parse_last_text(void *member, const struct option_row *row, char *text)
{
	(void)row;
	*(const char **)member = text;
	return (EX_OK);
}

int
parse_last_words(void *member, const struct option_row *row, char *text)
{
	((struct words *)member)->count = 0;
	return (parse_words(member, row, text));
}

/* Steps over a number in decimal or hex, or returns false. */
static bool
scan_id(const char **text, const struct option_row *row, uint64_t *id)
{
	uint32_t number;

	*text = scan_hex_or_decimal(*text, &number);
	*id = number;
	return (*text != NULL && number <= row->most);
}

static bool
scan_range(const char **text, const struct option_row *row, struct range *range)
{
	if (!scan_id(text, row, &range->first))
		return (false);
	range->last = range->first;
	if (**text != '-')
		return (true);
	++*text;
	return (scan_id(text, row, &range->last) &&
	    range->last >= range->first);
}

int
parse_last_ids(void *member, const struct option_row *row, char *text)
{
	const char *at = text + strspn(text, SEPARATORS);
	struct ranges *ids = member;
	struct range range;

	ids->count = 0;
	do {
		if (!scan_range(&at, row, &range) ||
		    strchr(SEPARATORS, *at) == NULL)
			return (fail_usage(
			    "%s takes numbers up to %u, as in 0,1,2, not '%s'",
			    option_spelling(row).text, row->most, text));
		if (!ranges_add(ids, range))
			return (fail_memory());
		at += strspn(at, SEPARATORS);
	} while (*at != '\0');
	ranges_finish(ids);
	return (EX_OK);
}

static bool
scan_real(const char *text, double *number)
{
	char *end;

	*number = strtod(text, &end);
	return (end > text && *end == '\0' && isfinite(*number));
}

static int
parse_depth(void *member, const struct option_row *row, char *text)
{
	double depth;

	if (!scan_real(text, &depth) || depth < 1)
		return (fail_usage("-%c takes a depth of 1 or more, not '%s'",
		    row->letter, text));
	*(unsigned *)member = depth < PMCLOG_DEPTH_MAX ? (unsigned)depth :
							 PMCLOG_DEPTH_MAX;
	return (EX_OK);
}

static int
parse_interval(void *member, const struct option_row *row, char *text)
{
	if (!scan_real(text, member) || *(double *)member <= 0)
		return (fail_usage(
		    "-%c takes a number of seconds above 0, not '%s'",
		    row->letter, text));
	return (EX_OK);
}

static int
parse_tuning(void *member, const struct option_row *row, char *text)
{
	struct tuning *tuning = member;
	const char *value = strchr(text, '=');
	double number;

	if (value == NULL || !scan_real(++value, &number))
		return (fail_usage("-%c takes NAME=NUMBER, not '%s'",
		    row->letter, text));
	if (strncmp(text, "threshold=", value - text) == 0)
		tuning->threshold = number;
	else if (strncmp(text, "skiplink=", value - text) == 0)
		tuning->skips_links = number != 0;
	else
		warning("-%c %s is unknown, and is ignored", row->letter, text);
	return (EX_OK);
}

static int
parse_verbosity(void *member, const struct option_row *row, char *text)
{
	unsigned *verbosity = member;

	(void)text;
	*verbosity = row->letter == 'v' ? *verbosity + 1 : 0;
	return (EX_OK);
}

static int
parse_cpus(void *member, const struct option_row *row, char *text)
{
	if (strcmp(text, "*") != 0)
		return (parse_last_ids(member, row, text));
	((struct ranges *)member)->count = 0;
	return (EX_OK);
}

static int
refuse(void *member, const struct option_row *row, char *text)
{
	(void)member, (void)text;
	return (fail_usage("-%c is for recording, and cannot be used with -R",
	    row->letter));
}

#define INTO(kind, member) \
	0, parse_##kind, offsetof(struct stat_request, member)
#define RECORDS(letter, argument)                       \
	{                                               \
		NULL, letter, argument, .parse = refuse \
	}

/* clang-format off */
const struct option_row request_rows[] = {
	{ NULL, 'R', "LOG", "read LOG, or listen for one at HOST:PORT",
	    INTO(text, log) },
	{ "sender", 0, "HOSTS", "accept the log from these hosts, or \"any\"\n"
	    "(default: this user or root on this machine)",
	    INTO(last_text, senders) },
	{ NULL, 'o', "FILE", "write to FILE instead of standard output",
	    INTO(last_text, options.output) },
	{ NULL, 'G', "FILE", "write each counter's call graph",
	    INTO(last_text, paths[PRODUCT_GRAPH]) },
	{ NULL, 'z', "DEPTH", "keep at most DEPTH frames per call chain\n"
	    "(default 16)",
	    INTO(depth, depth) },
	{ NULL, 'F', "FILE", "write a call tree in Callgrind's format",
	    INTO(last_text, paths[PRODUCT_CALLTREE]) },
	{ NULL, 'g', NULL, "write EVENT/IMAGE.gmon files for gprof",
	    INTO(flag, gmon) },
	{ NULL, 'D', "DIR", "write the gmon files under DIR",
	    INTO(last_text, gmon_directory) },
	{ NULL, 'e', NULL, "use 64-bit counters in the gmon files",
	    INTO(flag, wide) },
	{ NULL, 'M', "FILE", "write the map from images to gmon files",
	    INTO(last_text, paths[PRODUCT_MAP]) },
	{ NULL, 'm', "FILE", "write each sample's address, for pmcannotate",
	    INTO(last_text, paths[PRODUCT_PCS]) },
	{ NULL, 'a', "FILE", "write each sample's frames, files and lines",
	    INTO(last_text, paths[PRODUCT_CHAINS]) },
	{ NULL, 'T', NULL, "show the top functions, live on a pipe",
	    INTO(flag, top) },
	{ NULL, 'w', "SECONDS", "redraw the -T view every SECONDS (default 5)",
	    INTO(interval, interval) },
	{ NULL, 'f', "threshold=PERCENT", "in -T, hide rows below PERCENT (default 0.5);\n"
	    "-f skiplink=1 shows low-cost frames as dots",
	    INTO(tuning, tuning) },
	{ NULL, 'A', NULL, "count each leaf address separately",
	    INTO(flag, leaf_addresses) },
	{ NULL, 'I', NULL, "like -A, but shown as function+offset",
	    INTO(flag, leaf_offsets) },
	{ NULL, 'c', "LIST", "use only the samples of these CPUs",
	    INTO(cpus, options.cpus), 0, UINT16_MAX },
	{ NULL, 'i', "TID", "use only the samples of this thread",
	    INTO(last_ids, options.tids), 0, INT32_MAX },
	{ NULL, 'r', "ROOT", "find the recording machine's files under ROOT,\n"
	    "a directory or a tarball",
	    INTO(place, options.roots) },
	{ NULL, 'k', "KERNELDIR", "search KERNELDIR first for the kernel and modules",
	    INTO(place, options.kernel_dirs) },
	{ NULL, 'q', NULL, "do not print the conversion statistics",
	    INTO(verbosity, verbosity) },
	{ NULL, 'v', NULL, "print all rows of the conversion statistics",
	    INTO(verbosity, verbosity) },
	{ "gmon-symbols", 0, NULL, "write IMAGE.gmon.sym too, for gprof -S",
	    INTO(flag, gmon_symbols) },
	{ "full-names", 0, NULL, "in -T, do not shorten long names",
	    INTO(flag, full_names) },
	RECORDS('C', NULL), RECORDS('E', NULL), RECORDS('L', NULL),
	RECORDS('N', NULL), RECORDS('U', NULL), RECORDS('W', NULL),
	RECORDS('Z', NULL), RECORDS('d', NULL), RECORDS('O', ""),
	RECORDS('P', ""), RECORDS('S', ""), RECORDS('l', ""), RECORDS('n', ""),
	RECORDS('p', ""), RECORDS('s', ""), RECORDS('t', ""), RECORDS('u', ""),
	{ NULL },
};
/* clang-format on */

struct stat_request
request_start(void)
{
	return ((struct stat_request){ .depth = 16,
	    .verbosity = 1,
	    .interval = 5,
	    .tuning = { .threshold = 0.5 } });
}

static bool
has_graphs(const struct stat_request *request)
{
	return (request->gmon || request->paths[PRODUCT_GRAPH] != NULL ||
	    request->paths[PRODUCT_CALLTREE] != NULL);
}

static bool
has_addresses(const struct stat_request *request)
{
	return (request->paths[PRODUCT_PCS] != NULL ||
	    request->paths[PRODUCT_CHAINS] != NULL);
}

bool
request_analyzes(const struct stat_request *request)
{
	return (request->top || has_graphs(request) || has_addresses(request));
}

static int
check_directory(const char *path)
{
	struct stat status;

	if (stat(path, &status) != 0)
		return (fail(EX_CANTCREAT, "-D %s: %s", path, strerror(errno)));
	if (!S_ISDIR(status.st_mode))
		return (fail_usage("-D %s: is not a directory", path));
	return (EX_OK);
}

/* Before the log is read, so that no output is written if one is refused. */
static int
check_outputs(const struct stat_request *request)
{
	int status = output_check(request->options.output, OUTPUT_REPORT);

	for (size_t i = 0; status == EX_OK && i < PRODUCT_COUNT; i++)
		status = output_check(request->paths[i], OUTPUT_REPORT);
	if (status == EX_OK && request->gmon_directory != NULL)
		status = check_directory(request->gmon_directory);
	return (status);
}

int
request_check(const struct stat_request *request)
{
	const struct words *operands = &request->options.operands;

	if (request->log == NULL)
		return (fail_usage("name a log with -R"));
	if (operands->count > 0)
		return (
		    fail_usage("-R cannot be used with a command, such as '%s'",
			operands->all[0]));
	if (request->senders != NULL && !is_address(request->log))
		return (fail_usage("--sender needs -R HOST:PORT"));
	if (has_addresses(request) && has_graphs(request))
		return (
		    fail_usage("-m and -a cannot be used with -G, -F or -g"));
	if (!request->gmon &&
	    (request->wide || request->gmon_symbols ||
		request->gmon_directory != NULL))
		return (fail_usage("-D, -e and --gmon-symbols need -g"));
	return (check_outputs(request));
}
