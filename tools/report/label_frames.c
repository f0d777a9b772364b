/* SPDX-License-Identifier: BSD-2-Clause */
/* Makes the frames that stand for processes, threads, CPUs, jails and times. */
#include <inttypes.h>
#include <stdio.h>

#include "report.h"

/* Of more slices of time than this, only those with samples get a frame. */
#define EMPTY_SLICES_MAX 100000

const char *const label_words[] = { "command", "process", "thread", "cpu",
	"jail", "time", NULL };

/* Without ids, processes or threads with the same name are one. */
unsigned
label_kind_mask(enum label_kind kind, bool with_ids)
{
	static const unsigned label_mask[LABEL_KINDS] = {
		[LABEL_COMMAND] = BY_PROCESS,
		[LABEL_PROCESS] = BY_PROCESS | BY_PID,
		[LABEL_THREAD] = BY_PROCESS | BY_PID | BY_THREAD | BY_TID,
		[LABEL_CPU] = BY_CPU,
		[LABEL_JAIL] = BY_JAIL,
		[LABEL_TIME] = BY_SLICE,
	};

	return (label_mask[kind] & ~(with_ids ? 0 : BY_PID | BY_TID));
}

/* A thread with the name of its process needs no name of its own. */
static struct labels
narrowed(const struct labels *labels, unsigned label_mask)
{
	struct labels key = { .slice = label_mask & BY_SLICE ? labels->slice :
							       0,
		.pid = label_mask & BY_PID ? labels->pid : 0,
		.tid = label_mask & BY_TID ? labels->tid : 0,
		.cpu = label_mask & BY_CPU ? labels->cpu : 0 };

	if (label_mask & BY_PROCESS)
		memcpy(key.process, labels->process, sizeof(key.process));
	if ((label_mask & BY_THREAD) &&
	    strcmp(labels->thread, key.process) != 0)
		memcpy(key.thread, labels->thread, sizeof(key.thread));
	if (label_mask & BY_JAIL)
		memcpy(key.jail, labels->jail, strlen(labels->jail));
	return (key);
}

/* The braces are as in top(1). */
static char *
label_name(const struct labels *key, unsigned label_mask)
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

/* In the terms of --from and --to. */
static char *
slice_name(const struct report *report, uint32_t slice)
{
	bool is_in_ticks = report->sides->extent.ticks > 0;
	uint64_t step = report->options->step;
	double unit = is_in_ticks ? (double)step : (double)step / 1e9;
	int decimals = is_in_ticks ? 0 : 9;
	char suffix = is_in_ticks ? 't' : 's', *name;

	for (; decimals > 0 && step % 10 == 0; step /= 10)
		decimals--;
	return (asprintf(&name, "%.*f%c to %.*f%c", decimals, unit * slice,
		    suffix, decimals, unit * slice + unit, suffix) < 0 ?
		NULL :
		name);
}

/* A time with no samples may be just what the user looks for. */
static bool
add_empty_slices(struct table *keys, const struct report *report)
{
	const struct extent *extent = &report->sides->extent;
	double step = (double)report->options->step;
	double first = (extent->from * 1e9 + 0.5) / step;
	double end = (extent->to * 1e9 - 0.5) / step;

	if (end - first > EMPTY_SLICES_MAX || end > UINT32_MAX)
		return (true);
	for (uint32_t slice = (uint32_t)first; slice < end; slice++)
		if (labels_add(keys, &(struct labels){ .slice = slice }) ==
		    TABLE_NO_ROW)
			return (false);
	return (true);
}

static bool
add_frames(struct report *report, const struct table *keys, unsigned label_mask)
{
	struct frames *frames = &report->profile.frames;

	if (!frames_make_room(frames, keys->row_count))
		return (false);
	for (uint32_t i = 0; i < keys->row_count; i++) {
		char *name = label_mask == BY_SLICE ?
		    slice_name(report, labels_at(keys, i)->slice) :
		    label_name(labels_at(keys, i), label_mask);

		if (name == NULL)
			return (false);
		frames->all[frames->count++] = (struct frame){ .name = name,
			.named = true };
	}
	return (true);
}

uint32_t *
report_add_label_frames(struct report *report, enum label_kind kind)
{
	unsigned label_mask = label_kind_mask(kind, !report_has_base(report));
	const struct table *table = &report->profile.labels;
	uint32_t *numbers = array_new(table->row_count, sizeof(*numbers));
	struct table keys = { 0 }, sorted = { 0 };
	bool ok = numbers != NULL;

	for (uint32_t i = 0; ok && i < table->row_count; i++) {
		struct labels key = narrowed(labels_at(table, i), label_mask);

		if (table->rows[i].count > 0)
			ok = (numbers[i] = labels_add(&keys, &key)) !=
			    TABLE_NO_ROW;
	}
	ok = ok && (kind != LABEL_TIME || add_empty_slices(&keys, report)) &&
	    labels_add_in_order(&sorted, &keys);
	for (uint32_t i = 0; ok && i < table->row_count; i++)
		if (table->rows[i].count > 0)
			numbers[i] = report->profile.frames.count +
			    labels_find(&sorted, labels_at(&keys, numbers[i]));
	ok = ok && add_frames(report, &sorted, label_mask);
	table_release(&keys);
	table_release(&sorted);
	if (ok)
		return (numbers);
	free(numbers);
	return (NULL);
}
