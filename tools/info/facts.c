/* Puts a survey's facts in order, and looks them up. */
#include <string.h>

#include "libpmclog/support/array.h"

#include "facts.h"
#include "libimage/profile/frames.h"

static int
by_subject(const struct stat_row *a, const struct stat_row *b)
{
	if (a->part != b->part)
		return (COMPARE(a->part, b->part));
	if (a->event != b->event)
		return (COMPARE(a->event, b->event));
	return (COMPARE(a->topic, b->topic));
}

static bool
is_ranked(const struct stat_row *fact)
{
	return (fact->topic == TOPIC_JAIL || fact->topic == TOPIC_PROCESS ||
	    fact->topic == TOPIC_IMAGE || fact->topic == TOPIC_MISSING ||
	    fact->topic >= TOPIC_NAME);
}

static int
in_order(const void *left, const void *right)
{
	const struct stat_row *a = left, *b = right;
	int order = by_subject(a, b);

	if (order == 0 && is_ranked(a))
		order = COMPARE(b->events, a->events);
	if (order == 0 && is_ranked(a))
		order = COMPARE(b->samples, a->samples);
	if (order == 0)
		order = COMPARE(a->number, b->number);
	if (order == 0)
		order = COMPARE(a->value, b->value);
	return (order != 0 ? order : compare_images(a->image, b->image));
}

/* Sums the facts that differ only in their rate. */
static bool
take(struct log_stats *stats, const struct table *table)
{
	struct table merged = { 0 };

	stats->facts = array_new(table->row_count, sizeof(struct stat_row));
	for (uint32_t i = 0; stats->facts != NULL && i < table->row_count;
	     i++) {
		uint64_t samples = table->rows[i].count, rate;
		struct stat_row key, *fact;
		uint32_t row;

		memcpy(&key, table_key(table, i), STAT_KEY_SIZE);
		rate = key.rate;
		key.rate = 0;
		if ((row = table_add(&merged, &key, STAT_KEY_SIZE, 0)) ==
		    TABLE_NO_ROW) {
			table_release(&merged);
			return (false);
		}
		fact = memcpy(&stats->facts[row], &key, STAT_KEY_SIZE);
		fact->samples += samples;
		fact->events += (double)samples * (double)rate;
		fact->lacks_rate |= samples > 0 && rate == 0;
	}
	stats->row_count = merged.row_count;
	table_release(&merged);
	if (stats->facts == NULL)
		return (false);
	qsort(stats->facts, stats->row_count, sizeof(struct stat_row),
	    in_order);
	return (true);
}

struct pmclog_error
stat_rows_count(struct log_stats *stats, const struct count_task *task,
    unsigned jobs)
{
	struct table table = { 0 };
	struct pmclog_error error = parallel_count(&table, stats->log, task,
	    jobs);

	if (error.fault == PMCLOG_FAULT_NONE && !take(stats, &table))
		error.fault = PMCLOG_FAULT_MEMORY;
	table_release(&table);
	return (error);
}

static size_t
count_before(const struct log_stats *stats, struct stat_row subject)
{
	size_t at;

	BISECT(at, 0, stats->row_count,
	    by_subject(&stats->facts[at], &subject) < 0);
	return (at);
}

struct stat_rows
log_stats_find(const struct log_stats *stats, uint32_t part, uint32_t event,
    enum topic topic)
{
	size_t first = count_before(stats,
	    (struct stat_row){ .part = part, .event = event, .topic = topic });

	return ((struct stat_rows){ .all = stats->facts + first,
	    .count = count_before(stats,
			 (struct stat_row){ .part = part,
			     .event = event,
			     .topic = topic + 1 }) -
		first });
}

uint64_t
stat_rows_samples(struct stat_rows facts)
{
	uint64_t sum = 0;

	for (size_t i = 0; i < facts.count; i++)
		sum += facts.all[i].samples;
	return (sum);
}

double
stat_rows_events(struct stat_rows facts)
{
	double sum = 0;

	for (size_t i = 0; i < facts.count; i++)
		sum += facts.all[i].events;
	return (sum);
}

void
log_stats_slices(const struct log_stats *stats, uint32_t part, uint32_t event,
    uint64_t samples[SLICES_MAX])
{
	struct stat_rows facts = log_stats_find(stats, part, event,
	    TOPIC_SLICE);

	memset(samples, 0, SLICES_MAX * sizeof(*samples));
	for (size_t i = 0; i < facts.count; i++)
		samples[facts.all[i].number] = facts.all[i].samples;
}
