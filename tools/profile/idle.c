/* The name needs no files, and the functions serve logs that have no names. */
#include <string.h>

#include "compat/array.h"

#include "idle.h"

bool
is_idle_process(const struct pmclog_record *sample, const char *name)
{
	return ((sample->flags & PMCLOG_SAMPLE_USER) == 0 &&
	    strcmp(name, "idle") == 0);
}

bool
is_idle_function(const char *name)
{
	return (strcmp(name, "cpu_idle") == 0 ||
	    (strncmp(name, "sched_", strlen("sched_")) == 0 &&
		strstr(name, "_idletd") != NULL));
}

static int
place_is_idle(struct idle_memo *memo, const struct pmcimage_place *place)
{
	struct idle_place *known =
	    &memo->places[place->vaddr % COUNT_OF(memo->places)];
	struct pmcimage_symbol symbol;
	int found = 0;

	if (known->image == place->image && known->vaddr == place->vaddr)
		return (known->is_idle);
	if (pmcimage_info_of(place->image)->kind == PMCIMAGE_KERNEL &&
	    (found = pmcimage_symbol_at(place->image, place->vaddr, &symbol)) <
		0)
		return (-1);
	*known = (struct idle_place){ place->image, place->vaddr,
		found && is_idle_function(symbol.name) };
	return (known->is_idle);
}

int
sample_is_idle(struct idle_memo *memo, const struct pmclog_record *sample,
    const char *process, const struct pmcimage_place *places)
{
	int is_idle = is_idle_process(sample, process);

	if ((sample->flags & PMCLOG_SAMPLE_USER) != 0)
		return (0);
	for (uint32_t i = 0; i < sample->depth && is_idle == 0; i++)
		if (places[i].image != NULL)
			is_idle = place_is_idle(memo, &places[i]);
	return (is_idle);
}
