/* SPDX-License-Identifier: BSD-2-Clause */
/* Answers --help and --version, or else runs the command. */
#include <signal.h>
#include <stdio.h>
#include <string.h>

#include "compat/host.h"
#include "tools/cli/message.h"
#include "tools/cli/progress.h"

#include "command.h"
#include "images.h"
#include "tools/command/output/globslip.h"
#include "tools/command/output/output.h"
#include "tools/command/output/packer.h"

static void
put_option(struct outbuf *out, const struct option_row *row)
{
	char letter[sizeof("-x, ")] = "    ", label[48];

	if (row->letter != 0)
		snprintf(letter, sizeof(letter), "-%c, ", row->letter);
	snprintf(label, sizeof(label), "%s%s %s",
	    row->name == NULL ? "" : letter, option_spelling(row).text,
	    row->argument == NULL ? "" : row->argument);
	for (const char *line = row->help; *line != '\0';) {
		size_t length = strcspn(line, "\n");

		outbuf_printf(out, "  %-28s %.*s\n", label, (int)length, line);
		line += length + (line[length] != '\0');
		label[0] = '\0';
	}
}

static void
put_options(struct outbuf *out, const char *heading, struct syntax syntax)
{
	const struct option_row *rows[OPTIONS_MAX];

	options_list(rows, syntax);
	if (rows[0] != NULL)
		outbuf_printf(out, "\n%s:\n", heading);
	for (size_t i = 0; rows[i] != NULL; i++)
		if (rows[i]->help != NULL)
			put_option(out, rows[i]);
}

static void
put_own_options(struct outbuf *out, const struct command *command)
{
	for (size_t i = 0; command->own_headings[i] != NULL; i++) {
		outbuf_printf(out, "\n%s:\n", command->own_headings[i]);
		for (const struct option_row *row = command->own_rows;
		     row->parse != NULL; row++)
			if (row->groups == i)
				put_option(out, row);
	}
}

static void
put_help(struct outbuf *out, const struct command *command)
{
	outbuf_printf(out, "Usage: %s %s\n%s", command->name,
	    command->usage != NULL ? command->usage : "[OPTION]... LOG",
	    command->about);
	if (!command->is_not_a_reader)
		outbuf_puts(out,
		    "LOG comes from pmcstat -O or pmclog-archive, and may be compressed; - is\n"
		    "standard input.\n");
	put_options(out, "Options",
	    (struct syntax){ .groups = command->option_groups &
		    ~OPTIONS_SELECTORS,
		.own = command->own_headings == NULL ? command->own_rows :
						       NULL });
	if (command->own_headings != NULL)
		put_own_options(out, command);
	put_options(out,
	    "Selectors (a sample must match all of them; a LIST is "
	    "comma-separated)",
	    (struct syntax){
		.groups = command->option_groups & OPTIONS_SELECTORS });
	if (command->put_more_help != NULL)
		command->put_more_help(out);
	outbuf_printf(out, "\nExamples:\n%s", command->examples);
}

static int
describe(const struct command *command, bool in_full)
{
	struct output output;
	int status = output_open(&output, NULL, NULL);

	if (status != EX_OK)
		return (status);
	if (in_full)
		put_help(&output.out, command);
	else
		outbuf_printf(&output.out, "%s (pmckit) %s\n", command->name,
		    PMCKIT_VERSION);
	return (output_close(&output, true));
}

/* Refuses what it can before any input is read. */
static int
check_output(const struct command *command, const struct options *options,
    char **argv)
{
	int status = images_spare_roots(options, options->output);

	if (status == EX_OK)
		status = packer_check_name(options->output,
		    command->copies_log);
	if (status == EX_OK && command->copies_log)
		status = glob_slip_check(options, argv);
	return (status);
}

static int
dispatch(const struct command *command, const struct options *options,
    char **argv)
{
	const struct words *operands = &options->operands;
	int status;

	if (options->help || options->version)
		return (describe(command, options->help));
	if ((status = check_output(command, options, argv)) != EX_OK)
		return (status);
	if ((command->option_groups & OPTIONS_COMMON) && !options->quiet)
		progress_allow(command->name);
	if (command->operands == OPERANDS_OWN)
		return (command->run(NULL, options));
	if (operands->count == 0 && command->operands == OPERANDS_LOG)
		return (fail_usage(
		    "no log given; name a log file, or - for standard input"));
	if (operands->count > 1)
		return (fail_usage("takes one log, but got '%s' and '%s'",
		    operands->all[0], operands->all[1]));
	return (command->run(operands->count == 0 ? "-" : operands->all[0],
	    options));
}

int
command_main_into(const struct command *command, struct options *options,
    int argc, char **argv)
{
	int status;

	message_set_command(command->name);
	host_return_large_blocks();
	/* A write past the size limit then fails as others do. */
	signal(SIGXFSZ, SIG_IGN);
	status = options_parse(options,
	    (struct syntax){ .groups = command->option_groups,
		.own = command->own_rows },
	    argc, argv);
	if (status == EX_OK)
		status = dispatch(command, options, argv);
	options_release(options);
	return (message_status(status));
}

int
command_main(const struct command *command, int argc, char **argv)
{
	struct options options;

	return (command_main_into(command, &options, argc, argv));
}
