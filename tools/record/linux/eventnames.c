/* Lists the events that every CPU or the kernel has, and parses a spec. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "compat/array.h"
#include "tools/cli/message.h"

#include "eventnames.h"

/*
 * Default rates. Each of the first two gives about a thousand samples a second.
 */
#define MILLISECOND 1000000
#define COMMON 2000003
#define RARE 65536

#define HARDWARE(name) PERF_TYPE_HARDWARE, PERF_COUNT_HW_##name
#define SOFTWARE(name) PERF_TYPE_SOFTWARE, PERF_COUNT_SW_##name
#define MISSES(cache)                     \
	PERF_TYPE_HW_CACHE,               \
	    PERF_COUNT_HW_CACHE_##cache | \
	    PERF_COUNT_HW_CACHE_RESULT_MISS << 16

static const struct {
	const char *name;
	struct event_kind kind;
} names[] = {
	{ "cycles", { HARDWARE(CPU_CYCLES), COMMON } },
	{ "cpu-cycles", { HARDWARE(CPU_CYCLES), COMMON } },
	{ "unhalted-cycles", { HARDWARE(CPU_CYCLES), COMMON } },
	{ "unhalted-core-cycles", { HARDWARE(CPU_CYCLES), COMMON } },
	{ "ref-cycles", { HARDWARE(REF_CPU_CYCLES), COMMON } },
	{ "instructions", { HARDWARE(INSTRUCTIONS), COMMON } },
	{ "branches", { HARDWARE(BRANCH_INSTRUCTIONS), COMMON } },
	{ "branch-misses", { HARDWARE(BRANCH_MISSES), RARE } },
	{ "branch-mispredicts", { HARDWARE(BRANCH_MISSES), RARE } },
	{ "cache-references", { HARDWARE(CACHE_REFERENCES), RARE } },
	{ "cache-misses", { HARDWARE(CACHE_MISSES), RARE } },
	{ "dc-misses", { MISSES(L1D), RARE } },
	{ "ic-misses", { MISSES(L1I), RARE } },
	{ "llc-misses", { MISSES(LL), RARE } },
	{ "dtlb-misses", { MISSES(DTLB), RARE } },
	{ "itlb-misses", { MISSES(ITLB), RARE } },
	{ "cpu-clock", { SOFTWARE(CPU_CLOCK), MILLISECOND } },
	{ "task-clock", { SOFTWARE(TASK_CLOCK), MILLISECOND } },
	{ "page-faults", { SOFTWARE(PAGE_FAULTS), 1 } },
	{ "major-faults", { SOFTWARE(PAGE_FAULTS_MAJ), 1 } },
	{ "context-switches", { SOFTWARE(CONTEXT_SWITCHES), 1 } },
	{ "cpu-migrations", { SOFTWARE(CPU_MIGRATIONS), 1 } },
};

static bool
is_word(const char *text, size_t length, const char *word)
{
	return (strlen(word) == length && strncasecmp(text, word, length) == 0);
}

static bool
find_name(const char *spec, size_t length, struct event_kind *kind)
{
	char *end;

	for (size_t i = 0; i < COUNT_OF(names); i++) {
		*kind = names[i].kind;
		if (is_word(spec, length, names[i].name))
			return (true);
	}
	if (spec[0] != 'r' || !isxdigit((unsigned char)spec[1]) ||
	    length > sizeof("ffffffffffffffff"))
		return (false);
	*kind = (struct event_kind){ PERF_TYPE_RAW,
		strtoull(spec + 1, &end, 16), RARE };
	return (end == spec + length);
}

int
event_kind_of(const char *spec, struct event_kind *kind)
{
	size_t length = strcspn(spec, ",:");

	if (!find_name(spec, length, kind))
		return (fail_usage(
		    "there is no event '%.*s'; try cycles, instructions, "
		    "cache-misses, cpu-clock, page-faults, or a CPU's "
		    "own number, as in r00c0",
		    (int)length, spec));
	kind->qualifiers = spec + length;
	for (const char *at = spec + length; *at++ != '\0'; at += length) {
		length = strcspn(at, ",:");
		if (is_word(at, length, "usr") || is_word(at, length, "u"))
			kind->in_user = true;
		else if (is_word(at, length, "os") || is_word(at, length, "k"))
			kind->in_kernel = true;
		else
			return (fail_usage(
			    "%s: the qualifiers are usr and os, not '%.*s'",
			    spec, (int)length, at));
	}
	return (EX_OK);
}
