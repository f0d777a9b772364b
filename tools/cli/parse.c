/* SPDX-License-Identifier: BSD-2-Clause */
/* Parses a command line by the list of its options. */
#include <getopt.h>
#include <string.h>

#include "libpmclog/support/array.h"

#include "message.h"
#include "values.h"

#define DEFAULT_ROWS 20

/* What getopt_long returns for an operand, and for the long form of row 0. */
#define OPERAND 1
#define FIRST_ROW 256

struct grammar {
	const struct option_row *rows[OPTIONS_MAX];
	char letters[2 * OPTIONS_MAX + 2];
	struct option names[OPTIONS_MAX];
};

/*
 * Starts getopt_long afresh. Operands come in their place, so that options may
 * follow them everywhere.
 */
static void
start(struct grammar *grammar, struct syntax syntax)
{
	struct option *name = grammar->names;
	char *letter = grammar->letters + strlen("-:");

	*grammar = (struct grammar){ .letters = "-:" };
	options_list(grammar->rows, syntax);
	for (int i = 0; grammar->rows[i] != NULL; i++) {
		const struct option_row *row = grammar->rows[i];

		if (row->name != NULL)
			*name++ = (struct option){ .name = row->name,
				.has_arg = row->argument ? required_argument :
							   no_argument,
				.flag = NULL,
				.val = FIRST_ROW + i };
		if (row->letter != 0)
			*letter++ = row->letter;
		if (row->letter != 0 && row->argument != NULL)
			*letter++ = ':';
	}
	optind = 0;
}

static int
next(const struct grammar *grammar, int argc, char **argv)
{
	return (getopt_long(argc, argv, grammar->letters, grammar->names,
	    NULL));
}

/* Returns NULL for an unknown option. */
static const struct option_row *
row_of(const struct grammar *grammar, int code)
{
	const struct option_row *const *row = grammar->rows;

	if (code >= FIRST_ROW)
		return (row[code - FIRST_ROW]);
	while (*row != NULL && (*row)->letter != code)
		row++;
	return (*row);
}

static int
apply(struct options *options, const struct option_row *row, char *text)
{
	struct given_option given = { .row = row,
		.text = row->argument == NULL ? NULL : strdup(text) };

	if ((row->argument != NULL && given.text == NULL) ||
	    !ARRAY_ADD(options->given, options->given_count, &given)) {
		free(given.text);
		return (fail_memory());
	}
	if (row->argument != NULL && text[0] == '\0' &&
	    row->parse != parse_place)
		return (fail_usage("%s needs a value that is not empty",
		    option_spelling(row).text));
	return (row->parse((char *)options + row->member, row, text));
}

static int
take(struct options *options, const struct grammar *grammar, int code,
    const char *word)
{
	const struct option_row *row = row_of(grammar, code);

	if (code == OPERAND)
		return (parse_word(&options->operands, NULL, optarg));
	if (code == ':')
		return (fail_usage("%s needs a value", word));
	if (code == '?' && optopt > 0 && optopt < FIRST_ROW)
		return (fail_usage("unknown option -%c", optopt));
	if (code == '?' || row == NULL)
		return (fail_usage("unknown option %s", word));
	return (apply(options, row, optarg));
}

int
options_parse(struct options *options, struct syntax syntax, int argc,
    char **argv)
{
	struct grammar grammar;
	int code, status = EX_OK;

	*options = (struct options){ .rows = DEFAULT_ROWS };
	start(&grammar, syntax);
	while (status == EX_OK && (code = next(&grammar, argc, argv)) != -1) {
		status = take(options, &grammar, code, argv[optind - 1]);
		if (code == OPERAND && (syntax.groups & OPTIONS_RECORDER) != 0)
			break;
	}
	for (; status == EX_OK && optind < argc; optind++)
		status = parse_word(&options->operands, NULL, argv[optind]);
	return (status);
}

bool
options_have(const char *letters, struct syntax syntax, int argc, char **argv)
{
	struct grammar grammar;
	bool has = false;
	int code;

	start(&grammar, syntax);
	while ((code = next(&grammar, argc, argv)) != -1 && code != OPERAND)
		has |= code < FIRST_ROW && strchr(letters, code) != NULL;
	return (has);
}
