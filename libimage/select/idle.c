/* SPDX-License-Identifier: BSD-2-Clause */
/* The name needs no files, and the functions serve logs that have no names. */
#include <string.h>

#include "libpmclog/support/array.h"

#include "idle.h"

#define IDLE_PROCESS "idle"

/* fork_trampoline, fork_exit, sched_idletd and cpu_idle. */
#define IDLE_FRAMES 4

bool
is_idle_process(const struct pmclog_record *sample, const char *name)
{
	return ((sample->flags & PMCLOG_SAMPLE_USER) == 0 &&
	    strcmp(name, IDLE_PROCESS) == 0);
}

bool
is_idle_function(const char *name)
{
	return (strcmp(name, "cpu_idle") == 0 ||
	    (strncmp(name, "sched_", strlen("sched_")) == 0 &&
		strstr(name, "_idletd") != NULL));
}

static int
place_is_idle(struct idle_cache *cache, const struct pmcimage_place *place)
{
	struct idle_place *known =
	    &cache->places[place->vaddr % nitems(cache->places)];
	struct pmcimage_symbol symbol;
	int found = 0;

	if (known->image == place->image && known->vaddr == place->vaddr)
		return (known->is_idle);
	if (pmcimage_info_of(place->image)->kind == PMCIMAGE_KERNEL &&
	    (found = pmcimage_symbol_at(place->image, place->vaddr, &symbol)) <
		0)
		return (-1);
	*known = (struct idle_place){ .image = place->image,
		.vaddr = place->vaddr,
		.is_idle = found && is_idle_function(symbol.name) };
	return (known->is_idle);
}

/* An idle thread starts in those functions, so only outer frames are asked. */
int
chain_is_idle(struct idle_cache *cache, const struct pmcimage_place *places,
    size_t depth)
{
	int is_idle = 0;

	for (size_t i = depth - MIN(depth, IDLE_FRAMES);
	     i < depth && is_idle == 0; i++)
		if (places[i].image != NULL)
			is_idle = place_is_idle(cache, &places[i]);
	return (is_idle);
}

/* The kernel's is older than any program of that name, and never exits. */
int32_t *
idle_pids_find(const struct pmclog_file *log)
{
	size_t parts = pmclog_file_parts(log);
	struct pmclog_reader *reader = pmclog_reader_new(log);
	int32_t *pids = reader == NULL ? NULL : array_new(parts, sizeof(*pids));
	const struct pmclog_record *record;

	if (pids != NULL) {
		for (size_t i = 0; i < parts; i++)
			pids[i] = NO_IDLE_PID;
		pmclog_reader_history(reader);
		while ((record = pmclog_reader_next(reader)) != NULL)
			if (record->type == PMCLOG_TYPE_PROC_CREATE &&
			    record->pid < pids[record->part] &&
			    strcmp(record->text, IDLE_PROCESS) == 0)
				pids[record->part] = record->pid;
	}
	pmclog_reader_free(reader);
	return (pids);
}
