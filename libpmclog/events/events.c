/* SPDX-License-Identifier: BSD-2-Clause */
/* Tells events apart, and takes each one's name from the best source. */
#include <inttypes.h>
#include <regex.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#include "libpmclog/support/array.h"
#include "libpmclog/support/hash.h"
#include "libpmclog/wire/pmcid.h"
#include "libpmclog/wire/preamble.h"
#include "pmclog.h"

#include "events.h"
#include "fixedtables.h"
#include "hostnames.h"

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
 * Whether the number is only a place in one release's table for one CPU.
 * Without the flag, the class tells: Intel's tables are long enough to reach
 * the lowest fixed numbers, which belong to other classes.
 */
static bool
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

/* A name in static storage, or NULL. */
static const char *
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

/* The most sampled events of x86, by their indexes in libpmc's tables. */

#define NAMES_MAX 8
#define NONE (-1)

static const char *const intel[NAMES_MAX] = { "cpu_clk_unhalted.thread",
	"cpu_clk_unhalted.thread_p", "cpu_clk_unhalted.core",
	"cpu_clk_unhalted.core_p", "inst_retired.any", "inst_retired.any_p",
	"longest_lat_cache.miss", "br_misp_retired.all_branches" };

static const char *const amd[NAMES_MAX] = { "ls_not_halted_cyc", "ex_ret_instr",
	"l3_comb_clstr_state.request_miss", "ex_ret_brn_misp" };

/*
 * Each pattern demands a stepping: FreeBSD 12.1 logs none, and its order of
 * events depends on the machine that built it.
 */
#define INTEL(models) intel, "^GenuineIntel-6-(" models ")-"
#define INTEL_55(steppings) intel, "^GenuineIntel-6-55-" steppings "$"
#define AMD(models) amd, "^(" models ")-"

/* clang-format off */
static const struct {
	const char *const *names;
	const char *pattern;
	int16_t indexes[NAMES_MAX]; /* of each name */
} cpus[] = {
	{ INTEL("97|9A|B[7AF]"), { 299, 300, 296, 297, 301, 380, 161, 295 } }, /* alderlake */
	{ INTEL("1C|26|27|36|35"), { NONE, NONE, 234, 235, 240, 241, NONE, NONE } }, /* bonnell */
	{ INTEL("3D|47"), { 683, 685, NONE, NONE, 702, 703, 109, 671 } }, /* broadwell */
	{ INTEL("56"), { 283, 285, NONE, NONE, 302, 303, 110, 271 } }, /* broadwellde */
	{ INTEL("4F"), { 315, 317, NONE, NONE, 334, 335, 110, 303 } }, /* broadwellx */
	{ INTEL_55("[56789ABCDEF]"), { 2337, 2339, NONE, NONE, 2356, 2357, 27, 2324 } }, /* cascadelakex */
	{ INTEL("96"), { NONE, NONE, 77, 78, 84, 85, 1, 71 } }, /* elkhartlake */
	{ INTEL("5C|5F"), { NONE, NONE, 138, 139, 144, 145, 4, 132 } }, /* goldmont */
	{ INTEL("7A"), { NONE, NONE, 136, 137, 142, 143, 4, 130 } }, /* goldmontplus */
	{ INTEL("3C|45|46"), { 294, 296, NONE, NONE, 307, 308, 38, 283 } }, /* haswell */
	{ INTEL("3F"), { 305, 307, NONE, NONE, 318, 319, 38, 294 } }, /* haswellx */
	{ INTEL("7D|7E|A7"), { 309, 310, NONE, NONE, 325, 326, 24, 297 } }, /* icelake */
	{ INTEL("6A|6C"), { 340, 341, NONE, NONE, 356, 357, 22, 328 } }, /* icelakex */
	{ INTEL("3A"), { 277, 279, NONE, NONE, 297, 298, 41, 266 } }, /* ivybridge */
	{ INTEL("3E"), { 312, 314, NONE, NONE, 332, 333, 41, 301 } }, /* ivytown */
	{ INTEL("2D"), { 298, 300, NONE, NONE, 309, 310, 47, 285 } }, /* jaketown */
	{ INTEL("57|85"), { 343, 344, NONE, NONE, 346, 347, NONE, 332 } }, /* knightslanding */
	{ INTEL("1E|1F|1A"), { 472, 473, NONE, NONE, 483, 484, 82, NONE } }, /* nehalemep */
	{ INTEL("2E"), { 472, 473, NONE, NONE, 483, 484, 82, NONE } }, /* nehalemex */
	{ INTEL("2A"), { 311, 313, NONE, NONE, 322, 323, 47, 298 } }, /* sandybridge */
	{ INTEL("8F"), { 252, 253, NONE, NONE, 268, 269, 27, 235 } }, /* sapphirerapids */
	{ INTEL("37|4D|4C"), { NONE, NONE, 105, 106, 110, 111, 3, 99 } }, /* silvermont */
	{ INTEL("[4589]E|A[56]"), { 450, 452, NONE, NONE, 469, 470, 27, 437 } }, /* skylake */
	{ INTEL_55("[01234]"), { 346, 348, NONE, NONE, 365, 366, 27, 333 } }, /* skylakex */
	{ INTEL("8[CD]"), { 155, 156, NONE, NONE, 173, 174, 21, 143 } }, /* tigerlake */
	{ INTEL("86"), { NONE, NONE, 230, 231, 237, 238, 7, 223 } }, /* tremontx */
	{ INTEL("2C"), { 448, 449, NONE, NONE, 459, 460, 67, 443 } }, /* westmereep_dp */
	{ INTEL("25"), { 485, 486, NONE, NONE, 496, 497, 67, 480 } }, /* westmereep_sp */
	{ INTEL("2F"), { 485, 486, NONE, NONE, 496, 497, 67, 480 } }, /* westmereex */
	{ AMD("AuthenticAMD-23-[012][0-9A-F]|HygonGenuine-24-00"), { 156, 61, 58, 64 } }, /* amdzen1 */
	{ AMD("AuthenticAMD-23-[0-9A-F]+"), { 181, 69, 66, 72 } }, /* amdzen2 */
	/* The other models of family 25 have another table in 15.1. */
	{ AMD("AuthenticAMD-25-[0245][0-9A-F]"), { 203, 76, 73, 79 } }, /* amdzen3 */
};
/* clang-format on */

/* Returns as regexec(3) does. */
static int
match_cpuid(size_t row, const char *cpuid)
{
	regex_t regex;
	int result = regcomp(&regex, cpus[row].pattern,
	    REG_EXTENDED | REG_NOSUB);

	if (result == 0) {
		result = regexec(&regex, cpuid, 0, NULL, 0);
		regfree(&regex);
	}
	return (result);
}

static const char *
name_in_row(size_t row, uint32_t index)
{
	for (size_t i = 0; i < NAMES_MAX; i++)
		if (cpus[row].indexes[i] == (int64_t)index &&
		    cpus[row].names[i] != NULL)
			return (cpus[row].names[i]);
	return (NULL);
}

/* The name that FreeBSD 13.2 and 15.1 both give an index, or NULL. */
static const char *
common_event_name(const char *cpuid, uint32_t index)
{
	size_t end = nitems(cpus);

	/* Patterns are slow to compile, so try only those that can matter. */
	while (end > 0 && name_in_row(end - 1, index) == NULL)
		end--;
	for (size_t row = 0; cpuid[0] != '\0' && row < end; row++) {
		int result = match_cpuid(row, cpuid);

		if (result != REG_NOMATCH)
			return (result == 0 ? name_in_row(row, index) : NULL);
	}
	return (NULL);
}

/* Asking libpmc costs a process, so only the first events are looked up. */
#define LOOK_UPS_MAX 256

/* Compared as bytes, so it is zeroed before it is filled. */
struct identity {
	bool allocated;
	uint32_t class;
	uint32_t number;
	char name[PMCLOG_NAME_MAX + 1];
	/* A bare number means the same only on the same CPU and ABI. */
	uint32_t abi;
	uint32_t cputype;
	char cpuid[PMCLOG_NAME_MAX + 1];
};

struct event {
	struct pmclog_event public;
	struct identity identity;
	char given[PMCLOG_NAME_MAX + 1]; /* empty if it has no name */
	char name[PMCLOG_NAME_MAX + 32]; /* as it is shown */
	char unit[PMCLOG_NAME_MAX + 1];
	char cpuid[PMCLOG_NAME_MAX + 1];
	bool is_told;
	UT_hash_handle hh, name_hh;
};

static bool
show_name(struct events *table, struct event *event)
{
	struct pmclog_event *public = &event->public;
	struct event *namesake;
	size_t length;

	public->named = event->given[0] != '\0';
	if (public->named)
		length = snprintf(event->name, sizeof(event->name), "%s",
		    event->given);
	else
		length = snprintf(event->name, sizeof(event->name),
		    "%s0x%" PRIx32, public->allocated ? "" : "pmcid-",
		    public->number);
	HASH_FIND(name_hh, table->by_name, event->name, length, namesake);
	if (namesake != NULL)
		length += snprintf(event->name + length,
		    sizeof(event->name) - length, "#%zu", public->index + 1);
	HASH_ADD(name_hh, table->by_name, name, length, event);
	return (event->name_hh.tbl != NULL);
}

static struct pmclog_event *
find(const struct events *table, const struct identity *identity)
{
	struct event *event;

	HASH_FIND(hh, table->by_identity, identity, sizeof(*identity), event);
	return (event == NULL ? NULL : &event->public);
}

static struct pmclog_event *
add(struct events *table, const struct identity *identity, const char *name)
{
	struct event *event, **all;

	all = array_room(table->all, table->count, sizeof(struct event *));
	if (all == NULL)
		return (NULL);
	table->all = all;
	if ((event = calloc(1, sizeof(*event))) == NULL)
		return (NULL);
	memcpy(&event->identity, identity, sizeof(*identity));
	snprintf(event->given, sizeof(event->given), "%s", name);
	event->public = (struct pmclog_event){ .index = table->count,
		.name = event->name,
		.allocated = identity->allocated,
		.number = identity->number,
		.unit = event->unit,
		.cpuid = event->cpuid };
	event->is_told = identity->name[0] != '\0';
	all[table->count++] = event;
	HASH_ADD(hh, table->by_identity, identity, sizeof(*identity), event);
	if (!HASH_ADDED(event) || !show_name(table, event))
		return (NULL);
	return (&event->public);
}

static void
identify(struct identity *identity, const struct pmclog_part *part,
    const struct pmclog_record *allocation)
{
	const char *name = allocation->text;
	char from_header[PMCLOG_NAME_MAX + 1];

	if (name[0] == '\0')
		name = preamble_event_name(part, allocation->rate,
			   from_header) ?
		    from_header :
		    fixed_event_name(part, allocation);
	memset(identity, 0, sizeof(*identity));
	identity->allocated = true;
	identity->class = pmcid_split(part, allocation->pmcid).class;
	identity->number = allocation->event;
	if (name != NULL) {
		snprintf(identity->name, sizeof(identity->name), "%s", name);
		return;
	}
	identity->abi = part->format.abi;
	identity->cputype = part->cputype;
	snprintf(identity->cpuid, sizeof(identity->cpuid), "%s", part->cpuid);
}

/* An index is named by this machine's libpmc if that can have logged it. */
static struct pmclog_event *
add_index(struct events *table, const struct identity *identity,
    const struct pmclog_part *part)
{
	const char *name = identity->name, *assumed = NULL;
	char host_name[PMCLOG_NAME_MAX + 1];
	struct pmclog_event *event;
	struct host_pmc host;

	if (name[0] == '\0' && table->count < LOOK_UPS_MAX) {
		if (host_pmc_describe(&host) &&
		    host_event_name(&host, part, identity->number, host_name))
			name = host_name;
		else if ((assumed = common_event_name(part->cpuid,
			      identity->number)) != NULL)
			name = assumed;
	}
	if ((event = add(table, identity, name)) == NULL)
		return (NULL);
	event->is_assumed = assumed != NULL;
	memcpy(table->all[event->index]->cpuid, part->cpuid,
	    sizeof(part->cpuid));
	return (event);
}

struct pmclog_event *
events_allocated(struct events *table, const struct pmclog_part *part,
    const struct pmclog_record *allocation)
{
	struct pmclog_event *event;
	struct identity identity;

	identify(&identity, part, allocation);
	if ((event = find(table, &identity)) != NULL)
		return (event);
	if (allocation->type == PMCLOG_TYPE_PMCALLOCATE &&
	    event_is_index(part, allocation))
		return (add_index(table, &identity, part));
	return (add(table, &identity, identity.name));
}

/* One event has the same class and row on every CPU. */
struct pmclog_event *
events_unallocated(struct events *table, uint32_t pmcid)
{
	struct pmclog_event *event;
	struct identity identity;

	memset(&identity, 0, sizeof(identity));
	identity.number = PMCID_CLASS_AND_ROW(pmcid);
	event = find(table, &identity);
	return (event != NULL ? event : add(table, &identity, ""));
}

struct pmclog_event *
events_at(const struct events *table, size_t index)
{
	return (index < table->count ? &table->all[index]->public : NULL);
}

bool
events_is_told(const struct events *table, size_t index)
{
	return (table->all[index]->is_told);
}

void
events_give_name(struct events *table, size_t index, const char *name)
{
	struct event *event = table->all[index];

	snprintf(event->given, sizeof(event->given), "%s", name);
	event->is_told = true;
	event->public.is_assumed = false;
}

void
events_copy_names(struct events *table, const struct events *from)
{
	for (size_t i = 0; i < table->count; i++) {
		const struct pmclog_event *same = find(from,
		    &table->all[i]->identity);

		if (same != NULL && same->named && !same->is_assumed)
			events_give_name(table, i, same->name);
	}
}

void
events_add_note(struct events *table, const struct pmclog_note *note)
{
	struct event *event;

	HASH_FIND(name_hh, table->by_name, note->text, strlen(note->text),
	    event);
	if (event != NULL && note->kind == PMCLOG_NOTE_UNIT)
		snprintf(event->unit, sizeof(event->unit), "%s", note->word);
	else if (event != NULL && note->kind == PMCLOG_NOTE_FREQUENCY)
		event->public.frequency = note->count;
}

/* Which events need a #N may change, so all are named again. */
bool
events_show_names(struct events *table)
{
	HASH_CLEAR(name_hh, table->by_name);
	for (size_t i = 0; i < table->count; i++)
		if (!show_name(table, table->all[i]))
			return (false);
	return (true);
}

int
events_rename(struct events *table, uint32_t number, const char *name)
{
	int count = 0;

	for (size_t i = 0; i < table->count; i++) {
		const struct pmclog_event *event = &table->all[i]->public;

		if (event->allocated && event->number == number) {
			events_give_name(table, i, name);
			count++;
		}
	}
	return (events_show_names(table) ? count : -1);
}

void
events_release(struct events *table)
{
	HASH_CLEAR(hh, table->by_identity);
	HASH_CLEAR(name_hh, table->by_name);
	for (size_t i = 0; i < table->count; i++)
		free(table->all[i]);
	free(table->all);
}
