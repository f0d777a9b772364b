/* Chooses the table for a number. */
#include "libpmclog/support/array.h"

#include "fixednames.h"
#include "fixedtables.h"
#include "libpmclog/wire/pmcid.h"

/* The flag of an allocation whose number is an index. ABI 9 lacks it. */
#define COUNTER_INDEX 0x200

#define CLASS_TSC 0
#define CLASS_K7 1
#define CLASS_K8 2
#define CLASS_IBS 3

#define FIRST_K8 0x2080
#define FIRST_INTEL_FIXED 0x10000

#define ANY UINT32_MAX

/* clang-format off */
#define TABLE(first, names, class, cputype) \
	{ first, class, cputype, names, nitems(names) }

static const struct {
	uint32_t first;
	uint32_t class, cputype; /* that the counter must have */
	const char *const *names;
	size_t count;
} tables[] = {
	TABLE(0x1000, tsc, CLASS_TSC, ANY),
	TABLE(0x2000, k7, CLASS_K7, ANY),
	TABLE(0x2000, ibs, CLASS_IBS, ANY),
	TABLE(FIRST_K8, k8, ANY, ANY),
	TABLE(FIRST_INTEL_FIXED, intel_fixed, ANY, ANY),
	TABLE(0x13100, ppc970, ANY, ANY),
	TABLE(0x14000, armv7, ANY, ANY),
	TABLE(0x14000, cortex_a8, ANY, 0x502),
	TABLE(0x14000, cortex_a9, ANY, 0x503),
	TABLE(0x14100, armv8, ANY, ANY),
	TABLE(0x14100, cortex_a57_a76, ANY, 0x601),
	TABLE(0x14100, cortex_a57_a76, ANY, 0x602),
	TABLE(0x14100, cortex_a57, ANY, 0x601),
	TABLE(0x14100, cortex_a76, ANY, 0x602),
};
/* clang-format on */

/*
 * Without the flag, the class tells: Intel's tables are long enough to reach
 * the lowest fixed numbers, which belong to other classes.
 */
bool
event_is_index(const struct pmclog_part *part,
    const struct pmclog_record *allocation)
{
	uint32_t class = pmcid_split(part, allocation->pmcid).class;

	if ((allocation->flags & COUNTER_INDEX) != 0)
		return (true);
	if (part->format.abi != 9 || class == CLASS_TSC || class == CLASS_K7)
		return (false);
	return (allocation->event <
	    (class == CLASS_K8 ? FIRST_K8 : FIRST_INTEL_FIXED));
}

const char *
fixed_event_name(const struct pmclog_part *part,
    const struct pmclog_record *allocation)
{
	if (event_is_index(part, allocation))
		return (NULL);
	for (size_t i = 0; i < nitems(tables); i++) {
		uint32_t at = allocation->event - tables[i].first;

		if (at < tables[i].count && tables[i].names[at] != NULL &&
		    (tables[i].class == ANY ||
			tables[i].class ==
			    pmcid_split(part, allocation->pmcid).class) &&
		    (tables[i].cputype == ANY ||
			tables[i].cputype == part->cputype))
			return (tables[i].names[at]);
	}
	return (NULL);
}
