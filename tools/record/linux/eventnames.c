/* Lists the events that every CPU or the kernel has. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "libpmclog/support/array.h"
#include "tools/cli/message.h"

#include "eventnames.h"

/* The default rate of events that are rarer than instructions. */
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
	{ "cycles", { HARDWARE(CPU_CYCLES), CYCLES_RATE } },
	{ "cpu-cycles", { HARDWARE(CPU_CYCLES), CYCLES_RATE } },
	{ "unhalted-cycles", { HARDWARE(CPU_CYCLES), CYCLES_RATE } },
	{ "unhalted-core-cycles", { HARDWARE(CPU_CYCLES), CYCLES_RATE } },
	{ "ref-cycles", { HARDWARE(REF_CPU_CYCLES), CYCLES_RATE } },
	{ "instructions", { HARDWARE(INSTRUCTIONS), CYCLES_RATE } },
	{ "branches", { HARDWARE(BRANCH_INSTRUCTIONS), CYCLES_RATE } },
	{ "branch-misses", { HARDWARE(BRANCH_MISSES), RARE } },
	{ "branch-mispredicts", { HARDWARE(BRANCH_MISSES), RARE } },
	{ "cache-references", { HARDWARE(CACHE_REFERENCES), RARE } },
	{ "cache-misses", { HARDWARE(CACHE_MISSES), RARE } },
	{ "dc-misses", { MISSES(L1D), RARE } },
	{ "ic-misses", { MISSES(L1I), RARE } },
	{ "llc-misses", { MISSES(LL), RARE } },
	{ "dtlb-misses", { MISSES(DTLB), RARE } },
	{ "itlb-misses", { MISSES(ITLB), RARE } },
	{ "cpu-clock", { SOFTWARE(CPU_CLOCK), CLOCK_RATE } },
	{ "task-clock", { SOFTWARE(TASK_CLOCK), CLOCK_RATE } },
	{ "page-faults", { SOFTWARE(PAGE_FAULTS), 1 } },
	{ "major-faults", { SOFTWARE(PAGE_FAULTS_MAJ), 1 } },
	{ "context-switches", { SOFTWARE(CONTEXT_SWITCHES), 1 } },
	{ "cpu-migrations", { SOFTWARE(CPU_MIGRATIONS), 1 } },
};

const char *
event_name_at(size_t index)
{
	return (index < nitems(names) ? names[index].name : NULL);
}

static bool
find_name(const char *name, struct event_kind *kind)
{
	char *end;

	for (size_t i = 0; i < nitems(names); i++) {
		*kind = names[i].kind;
		if (strcasecmp(name, names[i].name) == 0)
			return (true);
	}
	if (name[0] != 'r' || !isxdigit((unsigned char)name[1]) ||
	    strlen(name) > sizeof("ffffffffffffffff"))
		return (false);
	*kind = (struct event_kind){ .type = PERF_TYPE_RAW,
		.config = strtoull(name + 1, &end, 16),
		.rate = RARE };
	return (*end == '\0');
}

int
event_kind_of(const char *name, struct event_kind *kind)
{
	const char *qualifier = strpbrk(name, ",:");

	if (qualifier != NULL)
		return (
		    fail_usage("%s: the qualifiers are usr and os, not '%s'",
			name, qualifier + 1));
	if (!find_name(name, kind))
		return (fail_usage(
		    "there is no event '%s'; -L lists the events, and a raw "
		    "event number is written like r00c0",
		    name));
	return (EX_OK);
}
