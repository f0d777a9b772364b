/* Adds up what the workers saw of time and of CPUs. */
#include "compat/array.h"

#include "extent.h"

bool
coverage_init(struct coverage *coverage, const struct pmclog_file *log)
{
	size_t count = pmclog_file_parts(log);

	*coverage = (struct coverage){ array_new(count, sizeof(struct span)) };
	if (coverage->spans == NULL)
		return (false);
	coverage->part_count = count;
	for (size_t i = 0; i < count; i++)
		coverage->spans[i].first = UINT64_MAX;
	return (true);
}

void
coverage_merge(struct coverage *into, const struct coverage *coverage)
{
	for (size_t i = 0; i < coverage->part_count; i++)
		span_widen(&into->spans[i], coverage->spans[i]);
	for (size_t i = 0; i < COUNT_OF(into->cpus); i++)
		into->cpus[i] |= coverage->cpus[i];
}

struct extent
coverage_extent(const struct coverage *coverage, const struct pmclog_file *log)
{
	struct extent extent = { 0 };

	for (size_t i = 0; i < COUNT_OF(coverage->cpus); i++)
		extent.cpus += __builtin_popcountll(coverage->cpus[i]);
	for (size_t i = 0; i < coverage->part_count; i++) {
		const struct pmclog_part *part = pmclog_file_part(log, i);
		struct span span = coverage->spans[i];

		if (span.first > span.last)
			continue;
		extent.rough |= part->in_file_order;
		if (part->tsc_freq == 0)
			extent.ticks += span.last - span.first;
		else
			extent.seconds += (double)(span.last - span.first) /
			    (double)part->tsc_freq;
	}
	return (extent);
}

void
coverage_release(struct coverage *coverage)
{
	free(coverage->spans);
}
