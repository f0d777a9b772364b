/* Spells the labels of origins. */
#include <inttypes.h>
#include <stdio.h>

#include "libpmclog/support/array.h"

#include "label_frames.h"

const char *const label_words[] = { "command", "process", "thread", "cpu",
	"jail", NULL };

unsigned
label_kind_mask(enum label_kind kind, bool with_ids)
{
	static const unsigned label_mask[LABEL_KINDS] = {
		[LABEL_COMMAND] = BY_PROCESS,
		[LABEL_PROCESS] = BY_PROCESS | BY_PID,
		[LABEL_THREAD] = BY_PROCESS | BY_PID | BY_THREAD | BY_TID,
		[LABEL_CPU] = BY_CPU,
		[LABEL_JAIL] = BY_JAIL,
	};

	return (label_mask[kind] & ~(with_ids ? 0 : BY_PID | BY_TID));
}

/* A thread that is called as its process is needs no name of its own. */
static struct labels
narrowed(const struct labels *origin, unsigned label_mask)
{
	struct labels key = { .pid = label_mask & BY_PID ? origin->pid : 0,
		.tid = label_mask & BY_TID ? origin->tid : 0,
		.cpu = label_mask & BY_CPU ? origin->cpu : 0 };

	if (label_mask & BY_PROCESS)
		memcpy(key.process, origin->process, sizeof(key.process));
	if ((label_mask & BY_THREAD) &&
	    strcmp(origin->thread, key.process) != 0)
		memcpy(key.thread, origin->thread, sizeof(key.thread));
	if (label_mask & BY_JAIL)
		memcpy(key.jail, origin->jail, strlen(origin->jail));
	return (key);
}

/* The braces are as in top(1). */
static char *
spell(const struct labels *key, unsigned label_mask)
{
	char ids[48] = "", thread[sizeof(key->thread) + 2] = "", *name;
	int length;

	if (label_mask & BY_JAIL)
		return (strdup(jail_label(key->jail)));
	if (key->tid != 0)
		snprintf(ids, sizeof(ids),
		    " (pid %" PRId32 ", tid %" PRId32 ")", key->pid, key->tid);
	else if (label_mask & BY_PID)
		snprintf(ids, sizeof(ids), " (pid %" PRId32 ")", key->pid);
	if (key->thread[0] != '\0')
		snprintf(thread, sizeof(thread), "{%s}", key->thread);
	if (label_mask & BY_CPU)
		length = asprintf(&name, CPU_LABEL "%" PRIu32, key->cpu);
	else
		length = asprintf(&name, "%s%s%s",
		    key->process[0] == '\0' ? "[unnamed]" : key->process,
		    thread, ids);
	return (length < 0 ? NULL : name);
}

static bool
add_frames(struct frames *frames, const struct table *keys, unsigned label_mask)
{
	struct frame *all = reallocarray(frames->all,
	    frames->count + keys->row_count + 1, sizeof(*all));

	if (all == NULL)
		return (false);
	frames->all = all;
	for (uint32_t i = 0; i < keys->row_count; i++) {
		char *name = spell(labels_at(keys, i), label_mask);

		if (name == NULL)
			return (false);
		all[frames->count++] = (struct frame){ .name = name,
			.named = true };
	}
	return (true);
}

uint32_t *
label_frames_add(struct frames *frames, const struct table *origins,
    unsigned label_mask)
{
	uint32_t *numbers = array_new(origins->row_count, sizeof(*numbers));
	struct table keys = { 0 }, sorted = { 0 };
	bool ok = numbers != NULL;

	for (uint32_t i = 0; ok && i < origins->row_count; i++) {
		struct labels key = narrowed(labels_at(origins, i), label_mask);

		ok = (numbers[i] = table_add(&keys, &key, labels_size(&key),
			  0)) != TABLE_NO_ROW;
	}
	ok = ok && labels_add_in_order(&sorted, &keys);
	for (uint32_t i = 0; ok && i < origins->row_count; i++)
		numbers[i] = frames->count +
		    table_find(&sorted, labels_at(&keys, numbers[i]),
			labels_size(labels_at(&keys, numbers[i])));
	ok = ok && add_frames(frames, &sorted, label_mask);
	table_release(&keys);
	table_release(&sorted);
	if (ok)
		return (numbers);
	free(numbers);
	return (NULL);
}
