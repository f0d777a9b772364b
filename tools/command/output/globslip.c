/* SPDX-License-Identifier: BSD-2-Clause */
/* Recognizes an output that a shell pattern named, if it would lose data. */
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "tools/cli/message.h"

#include "filekind.h"
#include "globslip.h"
#include "output.h"

static bool
are_adjacent(char **argv, const char *first, const char *second)
{
	for (; *argv != NULL; argv++)
		if (argv[0] == first)
			return (argv[1] == second);
	return (false);
}

/* Shells sort by bytes or by the locale, which mostly ignores case. */
static bool
are_sorted(const char *first, const char *second)
{
	return (strcmp(first, second) < 0 || strcasecmp(first, second) < 0);
}

/* Whether the narrowest pattern for both names matches only those two files. */
static bool
are_all_matches(const char *first, const char *second)
{
	const char *end = strchr(first, '\0'), *other = strchr(second, '\0');
	size_t prefix = 0;
	glob_t matches = { 0 };
	char *pattern;
	bool are_all;

	while (first[prefix] != '\0' && first[prefix] == second[prefix])
		prefix++;
	while (end > first + prefix && other > second + prefix &&
	    end[-1] == other[-1])
		end--, other--;
	if (asprintf(&pattern, "%.*s*%s", (int)prefix, first, end) < 0)
		return (true);
	are_all = glob(pattern, GLOB_NOSORT, NULL, &matches) == 0 &&
	    matches.gl_pathc == 2;
	globfree(&matches);
	free(pattern);
	return (are_all);
}

static bool
is_same_record(const struct pmclog_record *a, const struct pmclog_record *b)
{
	return (a->length == b->length &&
	    memcmp(a->bytes, b->bytes, a->length) == 0);
}

/*
 * In order of time, an extract is a subsequence whether or not it was sorted.
 */
static bool
is_subsequence(struct pmclog_reader *part, struct pmclog_reader *whole)
{
	const struct pmclog_record *wanted, *record;

	pmclog_reader_sort(part);
	pmclog_reader_sort(whole);
	while ((wanted = pmclog_reader_next(part)) != NULL)
		do {
			if ((record = pmclog_reader_next(whole)) == NULL)
				return (false);
		} while (!is_same_record(wanted, record));
	return (pmclog_reader_error(part) == NULL);
}

static bool
is_extract_of(const char *part_path, const char *whole_path)
{
	struct pmclog_error error;
	struct pmclog_file *part = pmclog_file_open(part_path, &error);
	struct pmclog_file *whole = pmclog_file_open(whole_path, &error);
	struct pmclog_reader *readers[] = {
		part == NULL ? NULL : pmclog_reader_new(part),
		whole == NULL ? NULL : pmclog_reader_new(whole),
	};
	bool is_extract = readers[0] != NULL && readers[1] != NULL &&
	    is_subsequence(readers[0], readers[1]);

	pmclog_reader_free(readers[0]);
	pmclog_reader_free(readers[1]);
	pmclog_file_close(part);
	pmclog_file_close(whole);
	return (is_extract);
}

static bool
is_recording(const char *path)
{
	enum file_kind kind;
	struct stat status;

	return (stat(path, &status) == 0 && S_ISREG(status.st_mode) &&
	    file_kind_of(path, &kind) == 0 &&
	    (kind == FILE_LOG || kind == FILE_ARCHIVE));
}

/* Whether one pattern could have named both, in this order. */
static bool
are_matched_recordings(const char *first, const char *second)
{
	return (are_sorted(first, second) && is_recording(first) &&
	    is_recording(second) && are_all_matches(first, second));
}

int
glob_slip_check(const struct options *options, char **argv)
{
	const char *output = options->output, *log;

	if (is_standard_output(output) || options->operands.count != 1)
		return (EX_OK);
	log = options->operands.all[0];
	if (!are_adjacent(argv, output, log) ||
	    !are_matched_recordings(output, log) || is_extract_of(output, log))
		return (EX_OK);
	return (fail(EX_CANTCREAT,
	    "%s: is another recording, and is not replaced, because a "
	    "shell wildcard after -o may have matched it by accident; "
	    "to replace it, put -o after the input log",
	    output));
}

int
glob_slip_check_operands(const char *log, const char *output)
{
	if (!are_matched_recordings(log, output) || is_extract_of(output, log))
		return (EX_OK);
	return (fail(EX_CANTCREAT,
	    "%s: is another recording, and is not replaced, because a "
	    "shell wildcard may have matched it by accident; to "
	    "replace it, remove it first",
	    output));
}
