/* Lists the options, and parses a command line by that list. */
#include <ctype.h>
#include <getopt.h>
#include <string.h>

#include "compat/array.h"

#include "message.h"
#include "options.h"

#define DEFAULT_ROWS 20

/* What getopt_long returns for an operand, and for the long form of row 0. */
#define OPERAND 1
#define FIRST_ROW 256

#define INTO(kind, member) OPTION_##kind, offsetof(struct options, member)

/* clang-format off */
const struct option_row option_rows[] = {
	{ "output", 'o', "FILE", "write to FILE; - is standard output",
	    OPTIONS_COMMON, INTO(TEXT, output) },
	{ "format", 'f', "FORMAT", "write in FORMAT, whatever FILE's extension",
	    OPTIONS_PROFILE, INTO(TEXT, format) },
	{ "event", 'e', "EVENT", "show the event with this name or number",
	    OPTIONS_PROFILE, INTO(TEXT, event) },
	{ "root", 'r', "ROOT", "find the recording machine's files under ROOT",
	    OPTIONS_IMAGES, INTO(LIST, roots) },
	{ "kernel-dir", 'k', "KERNELDIR", "seek the kernel and modules there first",
	    OPTIONS_IMAGES, INTO(LIST, kernel_dirs) },
	{ "rows", 0, "N", "list the top N functions (default 20; 0 for all)",
	    OPTIONS_PROFILE, INTO(NUMBER, rows), 0, 1000000000 },
	{ "quiet", 'q', NULL, "leave out the summary",
	    OPTIONS_PROFILE, INTO(FLAG, quiet) },
	{ "jobs", 0, "N", "use N threads (default: one for each CPU)",
	    OPTIONS_COMMON, INTO(NUMBER, jobs), 1, 1024 },
	{ "help", 'h', NULL, "show this help",
	    OPTIONS_COMMON, INTO(FLAG, help) },
	{ "version", 0, NULL, "show the version",
	    OPTIONS_COMMON, INTO(FLAG, version) },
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
		if ((row->group & groups) == 0)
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
add_word(struct words *words, const char *word)
{
	const char **all = array_room(words->all, words->count, sizeof(*all));

	if (all == NULL)
		return (fail_memory());
	words->all = all;
	all[words->count++] = word;
	return (EX_OK);
}

static int
set_number(unsigned *member, const struct option_row *row, const char *text)
{
	char *end;
	unsigned long number = strtoul(text, &end, 10);

	if (!isdigit((unsigned char)text[0]) || *end != '\0' ||
	    number < row->least || number > row->most)
		return (
		    fail_usage("--%s takes a number from %u to %u, not '%s'",
			row->name, row->least, row->most, text));
	*member = number;
	return (EX_OK);
}

static int
apply(struct options *options, const struct option_row *row, const char *text)
{
	void *member = (char *)options + row->member;

	if (row->kind == OPTION_FLAG) {
		*(bool *)member = true;
		return (EX_OK);
	}
	if (text[0] == '\0')
		return (fail_usage("--%s needs a value that is not empty",
		    row->name));
	if (row->kind == OPTION_LIST)
		return (add_word(member, text));
	if (row->kind == OPTION_NUMBER)
		return (set_number(member, row, text));
	if (*(const char **)member != NULL)
		return (fail_usage("--%s may be given only once", row->name));
	*(const char **)member = text;
	return (EX_OK);
}

static int
take(struct options *options, int code, const char *word)
{
	if (code == OPERAND)
		return (add_word(&options->operands, optarg));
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
		status = add_word(&options->operands, argv[optind]);
	return (status);
}

void
options_release(struct options *options)
{
	free(options->operands.all);
	free(options->roots.all);
	free(options->kernel_dirs.all);
}
