/* Puts problems and their cures into words. */
#include <inttypes.h>
#include <time.h>

#include "tools/profile/units.h"

#include "advice.h"
#include "phrases.h"

#define YEAR_10000 253402300800

static const struct {
	const char *id, *cure;
	const char *own_cure,
	    *heap_cure; /* for logs of pmclog-record, where they differ */
} kinds[] = {
	[PROBLEM_DROPPED] = { "dropped",
	    "Sample less often, with a higher -n for pmcstat. Or raise "
	    "kern.hwpmc.nsamples and kern.hwpmc.nbuffers_pcpu with kenv(1), "
	    "and load hwpmc again.",
	    "Sample less often, with a higher -n for pmclog-record, or write the "
	    "log where it is taken more quickly." },
	[PROBLEM_NOT_CLOSED] = { "not-closed",
	    "pmcstat was killed, is still running, or exited before the kernel "
	    "had written its buffers, as it may with -P. Record again, and let "
	    "it end by itself or by SIGINT.",
	    "pmclog-record was killed, or is still running." },
	[PROBLEM_CHAINS_CUT] = { "chains-cut",
	    "Raise kern.hwpmc.callchaindepth, up to 512, with kenv(1), and load "
	    "hwpmc again.",
	    "Give pmclog-record a higher -z, and raise kernel.perf_event_max_stack "
	    "as far with sysctl(8); both up to 512.",
	    "Give pmclog-record a higher -z, up to 512." },
	[PROBLEM_NO_CLOCK_RATE] = { "no-clock-rate",
	    "Give the ticks in a second with --tsc-freq." },
	[PROBLEM_NO_SAMPLES] = { "no-samples",
	    "Record with pmcstat -S or -P, for longer or with a lower -n.",
	    "Record for longer, or with a lower -n." },
	[PROBLEM_SILENT_EVENT] = { "silent-event",
	    "Record for longer, or give that event a lower -n." },
	[PROBLEM_SILENT_CPUS] = { "silent-cpus",
	    "They slept, or their samples were still in their buffers when the "
	    "log ended. Record under load, and for longer or with a lower -n." },
	[PROBLEM_MOSTLY_IDLE] = { "mostly-idle",
	    "Record under load, or only the busy CPUs with pmcstat -c, or one "
	    "process with -P.",
	    "Record under load, or one process with -P." },
	[PROBLEM_NO_CALLERS] = { "no-callers", "Record without pmcstat's -N.",
	    "Record with a -z above 1." },
	[PROBLEM_UNNAMED_EVENT] = { "unnamed-event",
	    "Its allocation was lost. Record again to have it." },
};

const char *
problem_id(const struct problem *problem)
{
	return (kinds[problem->kind].id);
}

/* As in 1-4,6. */
static void
put_silent_cpus(struct text *text, struct facts cpus)
{
	const char *comma = "";

	for (size_t first = 0, last; first < cpus.count; first = last + 1) {
		if (cpus.all[last = first].samples > 0)
			continue;
		while (last + 1 < cpus.count &&
		    cpus.all[last + 1].samples == 0 &&
		    cpus.all[last + 1].number == cpus.all[last].number + 1)
			last++;
		text_printf(text, "%s%" PRIu32, comma, cpus.all[first].number);
		if (last > first)
			text_printf(text, "-%" PRIu32, cpus.all[last].number);
		comma = ",";
	}
}

static void
put_share(struct text *text, const struct problem *problem)
{
	text_printf(text, "%" PRIu64 " of %" PRIu64 " sample%s (%.2f%%)",
	    problem->count, problem->whole, plural(problem->whole),
	    percent(problem->count, problem->whole));
}

void
describe_problem(struct text *text, enum dialect dialect,
    const struct survey *survey, const struct problem *problem)
{
	const struct pmclog_part *part = pmclog_file_part(survey->log,
	    problem->part);

	if (problem->event != NULL) {
		text_puts(text, "event ");
		text_escape(text, dialect, problem->event->name);
	}
	switch (problem->kind) {
	case PROBLEM_DROPPED:
		describe_drops(text, survey->log, part->dropped,
		    part->uncounted_drops);
		break;
	case PROBLEM_NOT_CLOSED:
		text_puts(text, "the log " NOT_CLOSED);
		break;
	case PROBLEM_CHAINS_CUT:
		put_share(text, problem);
		text_printf(text,
		    " have chains cut at %" PRIu32
		    " frames, which looks like the kernel's depth limit",
		    problem->depth);
		break;
	case PROBLEM_NO_CLOCK_RATE:
		text_puts(text,
		    "the log has no clock rate, so times are ticks");
		break;
	case PROBLEM_NO_SAMPLES:
		text_puts(text, "the log has no samples");
		break;
	case PROBLEM_SILENT_EVENT:
		text_puts(text, " has no samples");
		break;
	case PROBLEM_SILENT_CPUS:
		text_printf(text,
		    " has no samples on %" PRIu64 " of %" PRIu64 " CPUs: ",
		    problem->count, problem->whole);
		put_silent_cpus(text, problem->cpus);
		break;
	case PROBLEM_MOSTLY_IDLE:
		text_puts(text, " shows a machine that was mostly idle: ");
		put_share(text, problem);
		break;
	case PROBLEM_NO_CALLERS:
		text_puts(text, " was sampled without callers");
		break;
	case PROBLEM_UNNAMED_EVENT:
		text_puts(text, " has no name in the log");
		break;
	}
}

void
describe_cure(struct text *text, const struct survey *survey,
    const struct problem *problem)
{
	const char *system =
	    pmclog_file_part(survey->log, problem->part)->system;

	if (log_is_of_heap(survey->log) &&
	    kinds[problem->kind].heap_cure != NULL)
		text_puts(text, kinds[problem->kind].heap_cure);
	else if (system[0] != '\0' && kinds[problem->kind].own_cure != NULL)
		text_puts(text, kinds[problem->kind].own_cure);
	else if (problem->kind == PROBLEM_UNNAMED_EVENT &&
	    problem->event->allocated)
		text_printf(text,
		    "Give the one that pmcstat was given with --event-name "
		    "0x%" PRIx32 "=NAME%s.",
		    problem->event->number,
		    problem->event->cpuid[0] == '\0' ?
			"" :
			", or give -r a root with that machine's /usr/lib/libpmc.so.5");
	else if (problem->kind == PROBLEM_CHAINS_CUT &&
	    problem->depth >= PMCLOG_DEPTH_MAX - 1)
		text_puts(text,
		    "kern.hwpmc.callchaindepth can go no higher. Compare "
		    "functions by their self samples.");
	else
		text_puts(text, kinds[problem->kind].cure);
}

const char *
mode_name(enum pmclog_mode mode)
{
	static const char *const names[] = {
		[PMCLOG_MODE_SYSTEM_SAMPLING] = "system sampling",
		[PMCLOG_MODE_SYSTEM_COUNTING] = "system counting",
		[PMCLOG_MODE_PROCESS_SAMPLING] = "process sampling",
		[PMCLOG_MODE_PROCESS_COUNTING] = "process counting",
	};

	return (names[mode]);
}

bool
format_start(char date[DATE_SIZE], const struct pmclog_part *part)
{
	time_t seconds = (time_t)part->sec;
	struct tm fields;

	return (part->sec > 0 && part->sec < YEAR_10000 &&
	    seconds == part->sec && gmtime_r(&seconds, &fields) != NULL &&
	    strftime(date, DATE_SIZE, "%Y-%m-%dT%H:%M:%SZ", &fields) > 0);
}
