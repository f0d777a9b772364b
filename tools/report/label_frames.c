/* Spells the labels of origins. */
#include <inttypes.h>
#include <stdio.h>

#include "libpmclog/support/array.h"

#include "label_frames.h"

const char *const label_words[] = { "command", "process", "thread", "cpu",
	"jail", NULL };

unsigned
label_facets(enum label_kind kind, bool with_ids)
{
	static const unsigned facets[LABEL_KINDS] = {
		[LABEL_COMMAND] = FACET_PROCESS,
		[LABEL_PROCESS] = FACET_PROCESS | FACET_PID,
		[LABEL_THREAD] = FACET_PROCESS | FACET_PID | FACET_THREAD |
		    FACET_TID,
		[LABEL_CPU] = FACET_CPU,
		[LABEL_JAIL] = FACET_JAIL,
	};

	return (facets[kind] & ~(with_ids ? 0 : FACET_PID | FACET_TID));
}

/* A thread that is called as its process is needs no name of its own. */
static struct origin
narrowed(const struct origin *origin, unsigned facets)
{
	struct origin key = { .pid = facets & FACET_PID ? origin->pid : 0,
		.tid = facets & FACET_TID ? origin->tid : 0,
		.cpu = facets & FACET_CPU ? origin->cpu : 0 };

	if (facets & FACET_PROCESS)
		memcpy(key.process, origin->process, sizeof(key.process));
	if ((facets & FACET_THREAD) && strcmp(origin->thread, key.process) != 0)
		memcpy(key.thread, origin->thread, sizeof(key.thread));
	if (facets & FACET_JAIL)
		memcpy(key.jail, origin->jail, strlen(origin->jail));
	return (key);
}

/* The braces are as in top(1). */
static char *
spell(const struct origin *key, unsigned facets)
{
	char ids[48] = "", thread[sizeof(key->thread) + 2] = "", *name;
	int length;

	if (facets & FACET_JAIL)
		return (strdup(jail_label(key->jail)));
	if (key->tid != 0)
		snprintf(ids, sizeof(ids),
		    " (pid %" PRId32 ", tid %" PRId32 ")", key->pid, key->tid);
	else if (facets & FACET_PID)
		snprintf(ids, sizeof(ids), " (pid %" PRId32 ")", key->pid);
	if (key->thread[0] != '\0')
		snprintf(thread, sizeof(thread), "{%s}", key->thread);
	if (facets & FACET_CPU)
		length = asprintf(&name, CPU_LABEL "%" PRIu32, key->cpu);
	else
		length = asprintf(&name, "%s%s%s",
		    key->process[0] == '\0' ? "[unnamed]" : key->process,
		    thread, ids);
	return (length < 0 ? NULL : name);
}

static bool
add_frames(struct frames *frames, const struct table *keys, unsigned facets)
{
	struct frame *all = reallocarray(frames->all,
	    frames->count + keys->row_count + 1, sizeof(*all));

	if (all == NULL)
		return (false);
	frames->all = all;
	for (uint32_t i = 0; i < keys->row_count; i++) {
		char *name = spell(origin_at(keys, i), facets);

		if (name == NULL)
			return (false);
		all[frames->count++] = (struct frame){ .name = name,
			.named = true };
	}
	return (true);
}

uint32_t *
labels_add(struct frames *frames, const struct table *origins, unsigned facets)
{
	uint32_t *numbers = array_new(origins->row_count, sizeof(*numbers));
	struct table keys = { 0 }, sorted = { 0 };
	bool ok = numbers != NULL;

	for (uint32_t i = 0; ok && i < origins->row_count; i++) {
		struct origin key = narrowed(origin_at(origins, i), facets);

		ok = (numbers[i] = table_add(&keys, &key, origin_size(&key),
			  0)) != TABLE_NO_ROW;
	}
	ok = ok && origins_add_in_order(&sorted, &keys);
	for (uint32_t i = 0; ok && i < origins->row_count; i++)
		numbers[i] = frames->count +
		    table_find(&sorted, origin_at(&keys, numbers[i]),
			origin_size(origin_at(&keys, numbers[i])));
	ok = ok && add_frames(frames, &sorted, facets);
	table_release(&keys);
	table_release(&sorted);
	if (ok)
		return (numbers);
	free(numbers);
	return (NULL);
}
