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

double
seconds_into(const struct pmclog_part *part, uint64_t time)
{
	if (time < part->start_time)
		return (0);
	return ((double)(time - part->start_time) /
	    (part->tsc_freq == 0 ? 1e9 : (double)part->tsc_freq));
}

void
extent_add(struct extent *sum, struct extent more)
{
	if (more.cpus > sum->cpus)
		sum->cpus = more.cpus;
	if (more.start > 0 && (sum->start == 0 || more.start < sum->start))
		sum->start = more.start;
	sum->seconds += more.seconds;
	sum->ticks += more.ticks;
	sum->rough |= more.rough;
}

static struct extent
extent_of(const struct pmclog_part *part, struct span span)
{
	struct extent extent = { .rough = part->in_file_order };

	if (part->sec > 0 && part->sec <= UINT32_MAX)
		extent.start = (double)part->sec + part->nsec / 1e9;
	if (part->tsc_freq == 0) {
		extent.ticks = span.last - span.first;
		return (extent);
	}
	extent.seconds = (double)(span.last - span.first) /
	    (double)part->tsc_freq;
	if (extent.start > 0)
		extent.start += seconds_into(part, span.first);
	return (extent);
}

struct extent
coverage_extent(const struct coverage *coverage, const struct pmclog_file *log)
{
	struct extent extent = { 0 };

	for (size_t i = 0; i < COUNT_OF(coverage->cpus); i++)
		extent.cpus += __builtin_popcountll(coverage->cpus[i]);
	for (size_t i = 0; i < coverage->part_count; i++)
		if (coverage->spans[i].first <= coverage->spans[i].last)
			extent_add(&extent,
			    extent_of(pmclog_file_part(log, i),
				coverage->spans[i]));
	return (extent);
}

void
coverage_release(struct coverage *coverage)
{
	free(coverage->spans);
}
