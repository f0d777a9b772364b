/* SPDX-License-Identifier: BSD-2-Clause */
/* The wording of problems and their remedies. */
#include <inttypes.h>
#include <time.h>

#include "advice.h"
#include "phrases.h"

#define YEAR_10000 253402300800

#define KEEP_FRAME_POINTERS                                                 \
	"Build programs and their libraries with -fno-omit-frame-pointer. " \
	"Until then, trust only self samples."

static const struct {
	const char *id, *remedy;
	/*
	 * For logs of pmclog-record, of its heap, and of it on hwpmc, where
	 * they differ.
	 */
	const char *own_remedy, *heap_remedy, *annotated_remedy;
} kinds[] = {
	[PROBLEM_DROPPED] = { "dropped",
	    "Sample less often, with a higher -n for pmcstat. Or raise "
	    "kern.hwpmc.nsamples and kern.hwpmc.nbuffers_pcpu with kenv(1), "
	    "and load hwpmc again.",
	    "Sample less often, with a higher -n for pmclog-record, or write the "
	    "log where it is taken more quickly.",
	    .annotated_remedy =
		"Sample less often, with a higher -n for pmclog-record, and without -U. Or "
		"raise kern.hwpmc.nsamples and kern.hwpmc.nbuffers_pcpu with kenv(1), and load hwpmc again." },
	[PROBLEM_NOT_CLOSED] = { "not-closed",
	    "pmcstat was killed, is still running, or exited before the kernel "
	    "had written its buffers, as it may with -P. Record again, and let "
	    "it end by itself or by SIGINT.",
	    "pmclog-record was killed, or is still running." },
	[PROBLEM_WILD_STAMPS] = { "wild-stamps",
	    "A clock jumped, or the log is damaged. Samples with such a stamp "
	    "still count, unless --to is given." },
	[PROBLEM_BROKEN_STACKS] = { "broken-stacks", KEEP_FRAME_POINTERS,
	    "Record without --frame-pointers. Code with no .eh_frame, and all code "
	    "but x86-64's, needs -fno-omit-frame-pointer; Java needs "
	    "-XX:+PreserveFramePointer. Until then, trust only self samples.",
	    .annotated_remedy = KEEP_FRAME_POINTERS },
	[PROBLEM_STACKS_CUT] = { "stacks-cut",
	    "The recorder copies up to 64 KiB of a stack, and less at a high rate or "
	    "with a low 'ulimit -l'. Past that, and past pages that were never "
	    "touched, it needs frame pointers: build with -fno-omit-frame-pointer. "
	    "A stack that reaches main lacks only libc's frames." },
	[PROBLEM_UNMAPPED] = { "unmapped",
	    "A busy kernel drops the mappings of programs that are already "
	    "running: raise kern.hwpmc.nbuffers_pcpu with kenv(1) and load hwpmc "
	    "again, or start the program after pmcstat. For JIT code, give its "
	    "perf map or jitdump with --jit-dir. Missing files may also be the "
	    "cause, since only a file tells how far it reaches.",
	    "This is usually JIT code. Have it write a perf map or a jitdump, and "
	    "unless pmclog-record noted that, give --jit-dir." },
	[PROBLEM_CHAINS_CUT] = { "chains-cut",
	    "Raise kern.hwpmc.callchaindepth, up to 512, with kenv(1), and load "
	    "hwpmc again.",
	    "Give pmclog-record a higher -z, up to 512. With --frame-pointers, or "
	    "off x86-64, raise kernel.perf_event_max_stack as far with sysctl(8).",
	    "Give pmclog-record a higher -z, up to 512.",
	    "Give pmclog-record a higher -z or none, and raise kern.hwpmc.callchaindepth, "
	    "up to 512, with kenv(1), and load hwpmc again." },
	[PROBLEM_NO_CLOCK_RATE] = { "no-clock-rate",
	    "Give the ticks in a second with --tsc-freq." },
	[PROBLEM_NO_SAMPLES] = { "no-samples",
	    "Record with pmcstat -S or -P, for longer or with a lower -n.",
	    "Record for longer, or with a lower -n." },
	[PROBLEM_SILENT_EVENT] = { "silent-event",
	    "Record for longer, or give that event a lower -n." },
	[PROBLEM_SILENT_CPUS] = { "silent-cpus",
	    "They slept, or their samples were still in their buffers when the "
	    "log ended. Record under load, and for longer or with a lower -n.",
	    "They slept, or ran nothing that was sampled. Record under load, and "
	    "for longer or with a lower -n." },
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
put_cpus(struct outbuf *out, const uint32_t *cpus, size_t count)
{
	for (size_t first = 0, last; first < count; first = last + 1) {
		last = first;
		while (last + 1 < count && cpus[last + 1] == cpus[last] + 1)
			last++;
		outbuf_printf(out, "%s%" PRIu32, first > 0 ? "," : "",
		    cpus[first]);
		if (last > first)
			outbuf_printf(out, "-%" PRIu32, cpus[last]);
	}
}

static void
put_share(struct outbuf *out, const struct problem *problem)
{
	outbuf_printf(out, "%" PRIu64 " of %" PRIu64 " sample%s (%.2f%%)",
	    problem->count, problem->whole, plural(problem->whole),
	    percent(problem->count, problem->whole));
}

static void
put_broken_stacks(struct outbuf *out, enum dialect dialect,
    const struct problem *problem)
{
	outbuf_printf(out,
	    "stacks look broken: %" PRIu64 " of %" PRIu64
	    " (%.2f%%) end at their first user frame",
	    problem->count, problem->whole,
	    percent(problem->count, problem->whole));
	if (problem->path != NULL && problem->path[0] != '\0') {
		outbuf_puts(out, ", most often in ");
		outbuf_escape(out, dialect, problem->path);
	}
	outbuf_puts(out, "; stacks need frame pointers");
	if (problem->recorder == RECORDER_PERF)
		outbuf_puts(out, ", unless they come from .eh_frame");
}

void
describe_problem(struct outbuf *out, enum dialect dialect,
    const struct pmclog_file *log, const struct problem *problem)
{
	const struct pmclog_part *part;

	if (problem->event[0] != '\0') {
		outbuf_puts(out, "event ");
		outbuf_escape(out, dialect, problem->event);
	}
	switch (problem->kind) {
	case PROBLEM_DROPPED:
		part = pmclog_file_part(log, problem->part);
		describe_drops(out, log, part->dropped, part->uncounted_drops);
		break;
	case PROBLEM_NOT_CLOSED:
		outbuf_puts(out, "the log " NOT_CLOSED);
		break;
	case PROBLEM_WILD_STAMPS:
		outbuf_printf(out,
		    "%" PRIu64 " record%s stamped long after all others, and "
		    "left out of the log's length",
		    problem->count, problem->count == 1 ? " is" : "s are");
		break;
	case PROBLEM_BROKEN_STACKS:
		put_broken_stacks(out, dialect, problem);
		break;
	case PROBLEM_UNMAPPED:
		put_share(out, problem);
		outbuf_puts(out, " are in no file that the log maps");
		break;
	case PROBLEM_STACKS_CUT:
		put_share(out, problem);
		outbuf_puts(out,
		    " lack their outer callers, which pmcgraph shows as [cut]");
		break;
	case PROBLEM_CHAINS_CUT:
		put_share(out, problem);
		outbuf_printf(out, " have chains cut at %" PRIu32 " frames, %s",
		    problem->depth,
		    problem->recorder == RECORDER_PROBE ||
			    (problem->recorder == RECORDER_PERF &&
				problem->depth == PMCLOG_DEPTH_MAX) ?
			"which is the recorder's depth limit" :
			"which looks like the kernel's depth limit");
		break;
	case PROBLEM_NO_CLOCK_RATE:
		outbuf_puts(out,
		    "the log has no clock rate, so times are ticks");
		break;
	case PROBLEM_NO_SAMPLES:
		outbuf_puts(out, "the log has no samples");
		break;
	case PROBLEM_SILENT_EVENT:
		outbuf_puts(out, " has no samples");
		break;
	case PROBLEM_SILENT_CPUS:
		outbuf_printf(out,
		    " has no samples on %" PRIu64 " of %" PRIu64 " CPUs: ",
		    problem->count, problem->whole);
		put_cpus(out, problem->cpus, problem->count);
		break;
	case PROBLEM_MOSTLY_IDLE:
		outbuf_puts(out, " shows a machine that was mostly idle: ");
		put_share(out, problem);
		break;
	case PROBLEM_NO_CALLERS:
		outbuf_puts(out, " was sampled without callers");
		break;
	case PROBLEM_UNNAMED_EVENT:
		outbuf_puts(out, " has no name in the log");
		break;
	}
}

void
describe_problem_of_logs(struct outbuf *out, enum dialect dialect,
    const struct problems *problems, size_t index)
{
	const struct problem *problem = &problems->all[index];

	if (problems->logs > 1)
		outbuf_printf(out, "in %zu of %zu logs%s: ", problem->logs,
		    problems->logs, problem->logs > 1 ? ", at worst" : "");
	describe_problem(out, dialect, NULL, problem);
}

static void
put_naming_remedy(struct outbuf *out, const struct pmclog_event *event)
{
	if (!event->allocated) {
		outbuf_puts(out, kinds[PROBLEM_UNNAMED_EVENT].remedy);
		return;
	}
	outbuf_printf(out,
	    "Give the one that pmcstat was given with --event-name "
	    "0x%" PRIx32 "=NAME%s.",
	    event->number,
	    event->cpuid[0] == '\0' ?
		"" :
		", or give -r a root with that machine's /usr/lib/libpmc.so.5");
}

void
describe_remedy(struct outbuf *out, const struct pmclog_file *log,
    const struct problem *problem)
{
	bool is_of_pmcstat = problem->recorder == RECORDER_HWPMC;

	if (problem->kind == PROBLEM_CHAINS_CUT &&
	    problem->depth >= PMCLOG_DEPTH_MAX - 1)
		outbuf_printf(out,
		    "%s can go no higher. Compare functions by their self samples.",
		    recorder_is_hwpmc(problem->recorder) ?
			"kern.hwpmc.callchaindepth" :
			"pmclog-record's -z");
	else if (problem->recorder == RECORDER_PROBE &&
	    kinds[problem->kind].heap_remedy != NULL)
		outbuf_puts(out, kinds[problem->kind].heap_remedy);
	else if (problem->recorder == RECORDER_ANNOTATED &&
	    kinds[problem->kind].annotated_remedy != NULL)
		outbuf_puts(out, kinds[problem->kind].annotated_remedy);
	else if (!is_of_pmcstat && kinds[problem->kind].own_remedy != NULL)
		outbuf_puts(out, kinds[problem->kind].own_remedy);
	else if (is_of_pmcstat && problem->kind == PROBLEM_UNNAMED_EVENT)
		put_naming_remedy(out,
		    pmclog_file_event(log, problem->event_index));
	else
		outbuf_puts(out, kinds[problem->kind].remedy);
}

size_t
wrapped_size(const char *words, size_t room)
{
	size_t size = strlen(words);

	if (size > room)
		for (size = room; size > 0 && words[size] != ' '; size--)
			continue;
	return (size > 0 ? size : strcspn(words, " "));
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

void
describe_naming(struct outbuf *out, const struct unresolved *unresolved)
{
	if (unresolved->samples == 0)
		outbuf_puts(out, "0 samples");
	else if (unresolved->named < unresolved->samples)
		outbuf_printf(out,
		    "%" PRIu64 " of %" PRIu64 " sample%s (%.2f%%) %s a named "
		    "function; names are missing for:",
		    unresolved->named, unresolved->samples,
		    plural(unresolved->samples),
		    percent(unresolved->named, unresolved->samples),
		    unresolved->named == 1 ? "has" : "have");
	else if (unresolved->samples == 1)
		outbuf_puts(out, "the 1 sample has a named function");
	else
		outbuf_printf(out,
		    "all %" PRIu64 " samples have a named function",
		    unresolved->samples);
	if (unresolved->named == unresolved->samples &&
	    unresolved->unnamed_callers > 0)
		outbuf_printf(out, "; %" PRIu64 " %s a caller with no name:",
		    unresolved->unnamed_callers,
		    unresolved->unnamed_callers == 1 ? "has" : "have");
}

void
describe_loss(struct outbuf *out, enum dialect dialect,
    const struct unresolved_image *loss)
{
	if (loss->leaves > 0)
		outbuf_printf(out, "%" PRIu64 " sample%s%s", loss->leaves,
		    plural(loss->leaves), loss->callers > 0 ? ", and " : " ");
	if (loss->callers > 0)
		outbuf_printf(out, "callers of %" PRIu64 "%s ", loss->callers,
		    loss->leaves > 0	   ? " more," :
			loss->callers == 1 ? " sample" :
					     " samples");
	if (loss->image == NULL) {
		outbuf_puts(out, "outside every mapped file");
		return;
	}
	outbuf_puts(out, "in ");
	if (loss->image->status != PMCIMAGE_NO_PATH) {
		outbuf_escape(out, dialect, loss->image->path);
		outbuf_puts(out, ": ");
	}
	describe_absence(out, dialect, loss->image);
}

void
describe_empty_chains(struct outbuf *out, const struct unresolved *unresolved)
{
	outbuf_printf(out,
	    "%" PRIu64 " sample%s that the kernel logged with no address",
	    unresolved->empty_chains, plural(unresolved->empty_chains));
}
