/* SPDX-License-Identifier: BSD-2-Clause */
/* pmc filter: a log or JSON without some samples. */
#include <stdlib.h>
#include <string.h>

#include "libpmclog/support/array.h"
#include "tools/cli/message.h"
#include "tools/command/command.h"
#include "tools/command/events.h"
#include "tools/command/output/globslip.h"
#include "tools/command/output/output.h"
#include "tools/command/output/packer.h"
#include "tools/command/selectors.h"
#include "tools/extract/repack.h"
#include "tools/formats/records/listing.h"

#include "forms.h"
#include "request.h"

static int
parse_toggle(void *member, const struct option_row *row, char *text)
{
	(void)row, (void)text;
	*(bool *)member = !*(bool *)member;
	return (EX_OK);
}

#define INTO(kind, member) 0, parse_##kind, offsetof(struct options, member)

/* clang-format off */
static const struct option_row rows[] = {
	{ "pids", 'p', "LIST", "drop the samples of these processes",
	    INTO(last_ids, pids), 0, INT32_MAX },
	{ "lwps", 't', "LIST", "drop the samples of these threads",
	    INTO(last_ids, tids), 0, INT32_MAX },
	{ "events", 'e', "LIST", "drop the samples of these events",
	    INTO(last_words, events) },
	{ "processes", 'P', "LIST", "keep only the samples of processes whose name\n"
	    "contains one of these strings",
	    INTO(last_words, processes) },
	{ "threads", 'T', "LIST", "keep only the samples of threads whose name\n"
	    "contains one of these strings",
	    INTO(last_words, threads) },
	{ NULL, 'x', NULL, "invert each of these tests",
	    INTO(toggle, invert) },
	{ NULL, 'j', NULL, "write JSON Lines instead of a log",
	    INTO(flag, json) },
	{ NULL },
};
/* clang-format on */

/* Inverted, the ids pass. Or else all others do, which are to be freed. */
static bool
pass_ids(struct ranges *passed, const struct ranges *ids, bool inverted)
{
	if (inverted)
		*passed = *ids;
	return (inverted || ids->count == 0 ||
	    ranges_add_others(passed, ids, UINT32_MAX));
}

static bool
pass_names(bool **passed, struct task_names *names,
    const struct pmclog_file *log, const struct words *parts, bool inverted)
{
	if (parts->count == 0)
		return (true);
	if ((names->log == NULL && !task_names_build(names, log)) ||
	    (*passed = array_new(names->texts.row_count, sizeof(bool))) == NULL)
		return (false);
	for (uint32_t name = 0; name < names->texts.row_count; name++) {
		bool matches = false;

		for (size_t i = 0; i < parts->count; i++)
			matches |= strstr(name_text(names, name),
				       parts->all[i]) != NULL;
		(*passed)[name] = matches != inverted;
	}
	return (true);
}

static int
select_samples(struct selection *s, const struct input *input,
    const struct options *options)
{
	bool inverted = options->invert;
	int status;

	if (!pass_ids(&s->pids, &options->pids, inverted) ||
	    !pass_ids(&s->tids, &options->tids, inverted) ||
	    !pass_names(&s->processes, &s->names, input->log,
		&options->processes, inverted) ||
	    !pass_names(&s->threads, &s->names, input->log, &options->threads,
		inverted))
		return (fail_memory());
	if (options->events.count == 0)
		return (EX_OK);
	status = events_select(input, &options->events, &s->events);
	for (size_t i = 0;
	     status == EX_OK && i < pmclog_file_events(input->log); i++)
		s->events[i] = s->events[i] == inverted;
	return (status);
}

static enum output_kind
output_kind_of(const struct input *input, const struct options *options)
{
	if (options->json)
		return (OUTPUT_REPORT);
	return (input_is_archive(input) ? OUTPUT_ARCHIVE : OUTPUT_LOG);
}

static int
write_records(const struct input *input, const struct selection *selection,
    const struct options *options)
{
	struct extract extract = extract_of_samples(selection);
	enum output_kind kind = output_kind_of(input, options);
	struct output output;
	struct listing listing = { .out = &output.out,
		.render = options->json ? json_render : log_render,
		.style = { .log = input->log },
		.extract = &extract };
	struct pmclog_error error;
	int status = output_open_as(&output, options->operands.all[1], input,
	    kind);

	if (status != EX_OK)
		return (status);
	if (kind == OUTPUT_ARCHIVE)
		return (output_finish(&output,
		    repack_extract(&output.out, input, &extract, options)));
	error = listing_in_file_order(&listing, options->jobs);
	return (output_conclude(&output, input, &error));
}

static int
run(const char *none, const struct options *options)
{
	const struct words *operands = &options->operands;
	struct selection selection = { 0 };
	struct input input;
	int status;

	(void)none;
	if (operands->count != 2)
		return (
		    fail_usage("filter takes an input log and an output file"));
	if (!options->json && output_is_terminal(operands->all[1]))
		return (fail_usage("cannot write a binary log to a terminal"));
	if ((status = packer_check_name(operands->all[1], !options->json)) !=
		EX_OK ||
	    (status = glob_slip_check_operands(operands->all[0],
		 operands->all[1])) != EX_OK ||
	    (status = input_open(&input, operands->all[0], options)) != EX_OK)
		return (status);
	selectors_note_threads(&input, options);
	if ((status = select_samples(&selection, &input, options)) == EX_OK &&
	    (status = write_records(&input, &selection, options)) == EX_OK)
		status = input_report_flaws(&input);
	if (!options->invert) {
		free(selection.pids.all);
		free(selection.tids.all);
	}
	selection_release(&selection);
	input_close(&input);
	return (status);
}

int
filter_main(int argc, char **argv)
{
	static const struct command command = {
		.name = "pmclog-stat filter",
		.usage = "[FLAG]... LOG OUT",
		.about =
		    "Copy a hwpmc log without some of its samples, as pmc filter does. A sample must\n"
		    "pass every test; a LIST is comma-separated. If LOG is an archive, so is OUT.\n",
		.examples =
		    "  pmclog-stat filter -P nginx run.pmclog nginx.pmclog\n"
		    "  pmclog-stat filter -x -p 812 -j run.pmclog 812.jsonl\n",
		.option_groups = OPTIONS_PMC,
		.operands = OPERANDS_OWN,
		.own_rows = rows,
		.run = run,
	};

	return (command_main(&command, argc, argv));
}
