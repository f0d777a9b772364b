/* Lists the flags, most of them pmcstat's, and checks how they go together. */
#include <limits.h>

#include "tools/cli/message.h"
#include "tools/cli/values.h"

#include "pmclog.h"
#include "request.h"

static int
add_wish(struct wishes *wishes, const char *spec, bool is_system)
{
	if (wishes->count == WISHES_MAX)
		return (fail_usage("takes at most %d events", WISHES_MAX));
	wishes->all[wishes->count++] = (struct wish){ spec, is_system,
		wishes->rate, wishes_follow(wishes) };
	wishes->unused_flag = 0;
	return (EX_OK);
}

static int
take_event(void *member, const struct option_row *row, char *text)
{
	return (add_wish(member, text, row->letter == 'S'));
}

static int
take_rate(void *member, const struct option_row *row, char *text)
{
	struct wishes *wishes = member;

	wishes->unused_flag = row->letter;
	return (take_number(&wishes->rate, row, text));
}

static int
take_toggle(void *member, const struct option_row *row, char *text)
{
	struct wishes *wishes = member;

	(void)text;
	if (wishes->toggles++ > 0)
		wishes->unused_flag = row->letter;
	return (EX_OK);
}

static int
refuse_output(void *member, const struct option_row *row, char *text)
{
	(void)member, (void)row, (void)text;
	return (fail_usage("has no -o; name the log with -O, as for pmcstat"));
}

#define INTO(kind, member) \
	0, take_##kind, offsetof(struct record_request, member)

/* clang-format off */
const struct option_row record_rows[] = {
	{ NULL, 'O', "LOG", "write to LOG; - is standard output",
	    INTO(text, log) },
	{ NULL, 't', "PID", "attach to a process, or to those whose name\n"
	    "matches a regular expression; COMMAND then only\n"
	    "sets the time",
	    INTO(word, targets) },
	{ NULL, 'l', "SECONDS", "stop recording after so long",
	    INTO(seconds, seconds), 1 },
	{ NULL, 'P', "EVENT", "sample the processes (default: cycles, or\n"
	    "cpu-clock where there are no counters)",
	    INTO(event, wishes) },
	{ NULL, 'S', "EVENT", "sample the whole system",
	    INTO(event, wishes) },
	{ "allocations", 0, NULL, "sample the heap instead, as the events\n"
	    "alloc-bytes and live-bytes; with -t, the process\n"
	    "needs libpmcprobe.so",
	    INTO(flag, allocations) },
	{ NULL, 'n', "RATE", "for the events after it, take one sample in RATE;\n"
	    "the clocks count nanoseconds, and the heap bytes",
	    INTO(rate, wishes), 1, UINT_MAX },
	{ NULL, 'z', "DEPTH", "keep so many frames of a chain (default: all that\n"
	    "the kernel gives, or 512 for the heap)",
	    INTO(number, depth), 1, PMCLOG_DEPTH_MAX },
	{ NULL, 'd', NULL, "follow children, as is the default; a second -d\n"
	    "turns that off for the events after it",
	    INTO(toggle, wishes) },
	{ NULL, 'o', "", .take = refuse_output },
	{ NULL },
};
/* clang-format on */

bool
request_has(const struct record_request *request, bool is_system)
{
	for (size_t i = 0; i < request->wishes.count; i++)
		if (request->wishes.all[i].is_system == is_system)
			return (true);
	return (false);
}

/* -n and -d hold wherever they stand. */
static int
settle_allocations(const struct record_request *request)
{
	if (request->wishes.count > 0)
		return (fail_usage(
		    "--allocations does not go with -P or -S; record them apart"));
	if (request->options.operands.count + request->targets.count == 0)
		return (fail_usage("name a command, or a process with -t"));
	return (EX_OK);
}

int
request_settle(struct record_request *request)
{
	struct wishes *wishes = &request->wishes;

	if (request->log == NULL)
		return (
		    fail_usage("name a log with -O, or - for standard output"));
	if (request->allocations)
		return (settle_allocations(request));
	if (wishes->count == 0)
		add_wish(wishes, "cycles", false);
	if (request_has(request, false) &&
	    request->options.operands.count + request->targets.count == 0)
		return (fail_usage(
		    "name a command, or a process with -t; or sample "
		    "the whole system with -S alone"));
	if (!request_has(request, false) && request->targets.count > 0)
		return (fail_usage("-t needs an event for processes; give -P"));
	if (wishes->unused_flag != 0)
		warning(
		    "the last -%c has no effect: it holds for the -P and -S after it",
		    wishes->unused_flag);
	return (EX_OK);
}
