/* SPDX-License-Identifier: BSD-2-Clause */
/* Keeps a sorted array, and counts the users of each binary. */
#include "libpmclog/support/array.h"

#include "regions.h"

struct region
region_of_segment(struct binary *binary, size_t index, uint64_t bias)
{
	const struct elf_segment *code = &binary->layout.code[index];
	uint64_t in_page = getpagesize() - 1;

	return ((struct region){ .start = (bias + code->start) & ~in_page,
	    .end = (bias + code->end + in_page) & ~in_page,
	    .origin = bias + code->start - code->offset,
	    .binary = binary });
}

struct region *
regions_from(const struct regions *regions, uint64_t pc)
{
	size_t at;

	BISECT(at, 0, regions->count, regions->all[at].end <= pc);
	return (at < regions->count ? &regions->all[at] : NULL);
}

struct region *
regions_find(const struct regions *regions, uint64_t pc)
{
	struct region *region = regions_from(regions, pc);

	return (region != NULL && region->start <= pc ? region : NULL);
}

void
regions_remove(struct regions *regions, struct region *region)
{
	if (region->binary != NULL)
		region->binary->users--;
	memmove(region, region + 1,
	    (regions->all + --regions->count - region) * sizeof(*region));
}

static bool
insert(struct regions *regions, struct region region)
{
	struct region *all = reallocarray(regions->all, regions->count + 1,
	    sizeof(*all));
	size_t at;

	if (all == NULL)
		return (false);
	regions->all = all;
	BISECT(at, 0, regions->count, all[at].start < region.start);
	memmove(all + at + 1, all + at, (regions->count++ - at) * sizeof(*all));
	all[at] = region;
	if (region.binary != NULL)
		region.binary->users++;
	return (true);
}

/* Parts the region that lies on both sides of pc, if one does. */
static bool
cut_at(struct regions *regions, uint64_t pc)
{
	struct region *region = regions_find(regions, pc), tail;

	if (region == NULL || region->start == pc)
		return (true);
	tail = *region;
	tail.start = region->end = pc;
	return (insert(regions, tail));
}

bool
regions_clear(struct regions *regions, uint64_t start, uint64_t end)
{
	struct region *region;

	if (!cut_at(regions, start) || !cut_at(regions, end))
		return (false);
	while ((region = regions_from(regions, start)) != NULL &&
	    region->start < end)
		regions_remove(regions, region);
	return (true);
}

bool
regions_put(struct regions *regions, struct region region)
{
	const struct region *below = regions_find(regions, region.start - 1);
	const struct region *above = regions_find(regions, region.end);

	if (region_is_anonymous(&region) && region_is_anonymous(below))
		region.start = below->start;
	if (region_is_anonymous(&region) && region_is_anonymous(above))
		region.end = above->end;
	return (regions_clear(regions, region.start, region.end) &&
	    insert(regions, region));
}

void
region_note(const struct region *region, struct log_writer *writer,
    uint64_t time, int32_t pid)
{
	log_writer_note(writer, time,
	    &(struct pmclog_note){ .kind = PMCLOG_NOTE_MAPPING,
		.pid = pid,
		.start = region->start,
		.end = region->end,
		.offset = region->start - region->origin,
		.text = region->binary->path });
}

bool
regions_copy(struct regions *regions, const struct regions *from)
{
	if ((regions->all = array_new(from->count, sizeof(*from->all))) == NULL)
		return (false);
	for (regions->count = 0; regions->count < from->count;
	     regions->count++) {
		regions->all[regions->count] = from->all[regions->count];
		if (from->all[regions->count].binary != NULL)
			from->all[regions->count].binary->users++;
	}
	return (true);
}

void
regions_release(struct regions *regions)
{
	while (regions->count > 0)
		regions_remove(regions, &regions->all[regions->count - 1]);
	free(regions->all);
	regions->all = NULL;
}
