/* Puts a survey's facts in order, and looks them up. */
#include <string.h>

#include "libpmclog/support/array.h"

#include "facts.h"
#include "libimage/profile/frames.h"

static int
by_subject(const struct fact *a, const struct fact *b)
{
	if (a->part != b->part)
		return (COMPARE(a->part, b->part));
	if (a->event != b->event)
		return (COMPARE(a->event, b->event));
	return (COMPARE(a->topic, b->topic));
}

static bool
is_ranked(const struct fact *fact)
{
	return (fact->topic == TOPIC_JAIL || fact->topic == TOPIC_PROCESS ||
	    fact->topic == TOPIC_IMAGE || fact->topic == TOPIC_MISSING ||
	    fact->topic >= TOPIC_NAME);
}

static int
in_order(const void *left, const void *right)
{
	const struct fact *a = left, *b = right;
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
take(struct survey *survey, const struct table *table)
{
	struct table merged = { 0 };

	survey->facts = array_new(table->row_count, sizeof(struct fact));
	for (uint32_t i = 0; survey->facts != NULL && i < table->row_count;
	     i++) {
		uint64_t samples = table->rows[i].count, rate;
		struct fact key, *fact;
		uint32_t row;

		memcpy(&key, table_key(table, i), FACT_KEY_SIZE);
		rate = key.rate;
		key.rate = 0;
		if ((row = table_add(&merged, &key, FACT_KEY_SIZE, 0)) ==
		    TABLE_NO_ROW) {
			table_release(&merged);
			return (false);
		}
		fact = memcpy(&survey->facts[row], &key, FACT_KEY_SIZE);
		fact->samples += samples;
		fact->events += (double)samples * (double)rate;
		fact->lacks_rate |= samples > 0 && rate == 0;
	}
	survey->fact_count = merged.row_count;
	table_release(&merged);
	if (survey->facts == NULL)
		return (false);
	qsort(survey->facts, survey->fact_count, sizeof(struct fact), in_order);
	return (true);
}

struct pmclog_error
facts_count(struct survey *survey, const struct census *census, unsigned jobs)
{
	struct table table = { 0 };
	struct pmclog_error error = census_take(&table, survey->log, census,
	    jobs);

	if (error.fault == PMCLOG_FAULT_NONE && !take(survey, &table))
		error.fault = PMCLOG_FAULT_MEMORY;
	table_release(&table);
	return (error);
}

static size_t
count_before(const struct survey *survey, struct fact subject)
{
	size_t at;

	BISECT(at, 0, survey->fact_count,
	    by_subject(&survey->facts[at], &subject) < 0);
	return (at);
}

struct facts
survey_facts(const struct survey *survey, uint32_t part, uint32_t event,
    enum topic topic)
{
	size_t first = count_before(survey,
	    (struct fact){ .part = part, .event = event, .topic = topic });

	return ((struct facts){ .all = survey->facts + first,
	    .count = count_before(survey,
			 (struct fact){ .part = part,
			     .event = event,
			     .topic = topic + 1 }) -
		first });
}

uint64_t
facts_samples(struct facts facts)
{
	uint64_t sum = 0;

	for (size_t i = 0; i < facts.count; i++)
		sum += facts.all[i].samples;
	return (sum);
}

double
facts_events(struct facts facts)
{
	double sum = 0;

	for (size_t i = 0; i < facts.count; i++)
		sum += facts.all[i].events;
	return (sum);
}

void
survey_slices(const struct survey *survey, uint32_t part, uint32_t event,
    uint64_t samples[SLICES_MAX])
{
	struct facts facts = survey_facts(survey, part, event, TOPIC_SLICE);

	memset(samples, 0, SLICES_MAX * sizeof(*samples));
	for (size_t i = 0; i < facts.count; i++)
		samples[facts.all[i].number] = facts.all[i].samples;
}
