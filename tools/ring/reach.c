/* Only the last log's CPUs can have samples that have yet to come. */
#include <inttypes.h>

#include "libpmclog/support/array.h"
#include "libpmclog/wire/pmcid.h"
#include "tools/cli/message.h"
#include "tools/formats/phrases.h"

#include "reach.h"

#define CPU_COUNT_MAX (UINT16_MAX + 1)

struct reach {
	uint64_t samples, latest;
	bool has_counter;
};

static void
measure(const struct reel *reel, struct reach *cpus)
{
	struct reel_place place = { 0 };

	for (size_t i = 0; i < reel->history.count; i++) {
		struct pmcid_fields fields = pmcid_split(&reel->part,
		    (uint32_t)reel->history.entries[i].key);

		if (reel->history.entries[i].role == ROLE_COUNTER &&
		    fields.mode == PMCLOG_MODE_SYSTEM_SAMPLING)
			cpus[fields.cpu].has_counter = true;
	}
	while (reel_next(reel, &place)) {
		struct reach *cpu = &cpus[place.slot.cpu];

		cpu->samples += place.slot.is_sample;
		if (place.slot.is_sample && place.slot.time > cpu->latest)
			cpu->latest = place.slot.time;
	}
}

static void
report_cpu(const struct reel *reel, unsigned number, const struct reach *cpu)
{
	struct outbuf line = { .fd = OUTBUF_IN_MEMORY };

	outbuf_printf(&line, "CPU %u: %" PRIu64 " sample%s", number,
	    cpu->samples, plural(cpu->samples));
	if (cpu->samples > 0 && cpu->latest >= reel->newest) {
		outbuf_puts(&line, ", up to the end");
	} else if (cpu->samples > 0) {
		outbuf_puts(&line, ", up to ");
		describe_ticks(&line, &reel->part, reel->newest - cpu->latest);
		outbuf_puts(&line, " before the end");
	}
	note_detail("%s", message_text(&line));
	free(line.bytes);
}

static void
report_whole(const struct ring *ring, const char *name)
{
	const struct reel *last = ring->last;
	struct outbuf span = { .fd = OUTBUF_IN_MEMORY };
	uint64_t samples = 0, overwritten = 0;
	size_t logs = 0;

	for (const struct reel *reel = ring->first; reel != NULL;
	     reel = reel->later) {
		samples += reel->samples;
		overwritten += reel->overwritten;
		logs++;
	}
	if (logs > 1)
		outbuf_printf(&span, "%zu logs", logs);
	else
		describe_ticks(&span, &last->part,
		    last->newest - MIN(reel_start(last), last->newest));
	note("wrote %s: %" PRIu64 " sample%s in %s; older samples "
	     "overwritten: %" PRIu64,
	    name, samples, plural(samples), message_text(&span), overwritten);
	free(span.bytes);
}

void
reach_report(const struct ring *ring, const char *name)
{
	struct reach *cpus = array_new(CPU_COUNT_MAX, sizeof(*cpus));

	report_whole(ring, name);
	if (cpus == NULL) {
		fail_memory();
		return;
	}
	measure(ring->last, cpus);
	for (unsigned i = 0; i < CPU_COUNT_MAX; i++)
		if (cpus[i].samples > 0 || cpus[i].has_counter)
			report_cpu(ring->last, i, &cpus[i]);
	free(cpus);
}
