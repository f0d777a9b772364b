/* SPDX-License-Identifier: BSD-2-Clause */
/* Gathers the clues of each run of a PIE that the log does not place. */
#include "libimage/code/calls.h"
#include "libpmclog/support/array.h"

#include "timeline.h"

/* More would add nothing. Leaves say little, so they get only a part. */
#define SAMPLES_MAX 4096
#define CLUES_MAX 512
#define LEAVES_MAX 128

static bool
add_clue(struct pie_run *run, struct clue clue)
{
	struct clue *all = run->clues;
	size_t low;

	if (run->clue_count == CLUES_MAX ||
	    (!clue.is_return && run->leaves == LEAVES_MAX))
		return (true);
	BISECT(low, 0, run->clue_count, all[low].pc < clue.pc);
	if (low < run->clue_count && all[low].pc == clue.pc) {
		run->leaves -= clue.is_return && !all[low].is_return;
		all[low].is_return |= clue.is_return;
		return (true);
	}
	if ((all = array_room(all, run->clue_count, sizeof(clue))) == NULL)
		return (false);
	memmove(&all[low + 1], &all[low],
	    (run->clue_count++ - low) * sizeof(clue));
	all[low] = clue;
	run->clues = all;
	run->leaves += !clue.is_return;
	return (true);
}

static bool
add_sample(struct pie_run *run, struct pmcimage_view view,
    const struct pmclog_record *sample)
{
	struct pmcimage_place places[PMCLOG_DEPTH_MAX];
	bool is_placed = false, is_stray = false, ok = true;

	pmcimage_locate_chain(view, sample->pcs, sample->depth, places);
	for (uint32_t i = 0; ok && i < sample->depth; i++) {
		is_placed |= places[i].image == run->image;
		if (places[i].image != NULL || places[i].vaddr >> 63 != 0)
			continue;
		is_stray = true;
		ok = add_clue(run,
		    (struct clue){ .pc = places[i].vaddr,
			.is_return = places[i].is_return });
	}
	run->samples += is_placed || is_stray;
	run->placed += is_placed;
	return (ok);
}

static bool
gather(struct pmcimage_timeline *timeline, struct pmclog_reader *reader)
{
	const struct pmclog_record *record;
	bool ok = true;

	while (ok && (record = pmclog_reader_next(reader)) != NULL) {
		struct pmcimage_view view;
		uint32_t run;

		if (!pmclog_is_sample(record) ||
		    (run = run_of(timeline, record)) == NO_RUN ||
		    timeline->runs[run - 1].samples == SAMPLES_MAX)
			continue;
		view = pmcimage_view_of(timeline, record);
		ok = view.user == NULL ||
		    add_sample(&timeline->runs[run - 1], view, record);
	}
	return (ok);
}

static int
by_image(const void *left, const void *right)
{
	const struct pie_run *a = *(struct pie_run *const *)left;
	const struct pie_run *b = *(struct pie_run *const *)right;

	return (COMPARE((uintptr_t)a->image, (uintptr_t)b->image));
}

/* If most samples reach the program at its fixed address, ASLR was off. */
static bool
is_open(const struct pie_run *run)
{
	return (calls_are_known(&run->image->layout) &&
	    run->clue_count - run->leaves >= 2 &&
	    run->placed <= run->samples / 2);
}

/* The runs of one image are taken together, so that its code is read once. */
static bool
solve(struct pmcimage_timeline *timeline, struct pie_run **runs)
{
	struct call_sites sites = { 0 };
	size_t count = 0;
	bool ok = true;

	for (size_t i = 0; i < timeline->run_count; i++)
		if (is_open(&timeline->runs[i]))
			runs[count++] = &timeline->runs[i];
	qsort(runs, count, sizeof(struct pie_run *), by_image);
	for (size_t i = 0; ok && i < count; i++) {
		if (i == 0 || runs[i]->image != runs[i - 1]->image) {
			call_sites_release(&sites);
			ok = call_sites_read(&sites, runs[i]->image);
		}
		if (ok)
			runs[i]->bias = infer_bias(&sites, runs[i]->clues,
			    runs[i]->clue_count);
	}
	call_sites_release(&sites);
	return (ok);
}

/*
 * ABI 9 does not tell the two fixed addresses of i386 apart. The run has been
 * tried at the old one, below which nothing else is mapped.
 */
static bool
lies_at_new_i386_address(const struct pie_run *run)
{
	const struct elf_layout *layout = &run->image->layout;
	size_t leaves = 0;

	if (run->abi != 9 || layout->machine != MACHINE_X86 ||
	    layout->word_size != 4 || layout->lowest != 0)
		return (false);
	for (size_t i = 0; i < run->clue_count; i++) {
		const struct clue *clue = &run->clues[i];

		if (clue->is_return || clue->pc >= I386_OLD_PIE_BIAS)
			continue;
		if (!elf_layout_has_code(layout, clue->pc - I386_NEW_PIE_BIAS))
			return (false);
		leaves++;
	}
	return (leaves > 0);
}

static int
by_image_alone(const void *left, const void *right)
{
	return (COMPARE(*(const uintptr_t *)left, *(const uintptr_t *)right));
}

/* Lists an image for each run that its calls placed, and frees the clues. */
static bool
conclude(struct pmcimage_timeline *timeline)
{
	uintptr_t *images = array_new(timeline->run_count, sizeof(*images));

	if ((timeline->inferred = images) == NULL)
		return (false);
	for (size_t i = 0; i < timeline->run_count; i++) {
		struct pie_run *run = &timeline->runs[i];

		if (lies_at_new_i386_address(run) &&
		    (run->bias == 0 || run->bias == I386_NEW_PIE_BIAS))
			run->bias = I386_NEW_PIE_BIAS;
		else if (run->bias != 0)
			images[timeline->inferred_count++] = (uintptr_t)
								 run->image;
		timeline->has_moved_runs |= run->bias != 0;
		free(run->clues);
		run->clues = NULL;
	}
	qsort(images, timeline->inferred_count, sizeof(*images),
	    by_image_alone);
	return (true);
}

bool
place_runs(struct pmcimage_timeline *timeline, struct pmclog_reader *reader)
{
	struct pie_run **runs = array_new(timeline->run_count,
	    sizeof(struct pie_run *));
	bool ok = runs != NULL && gather(timeline, reader) &&
	    solve(timeline, runs) && conclude(timeline);

	free(runs);
	return (ok);
}

static size_t
count_before(const struct pmcimage_timeline *timeline, uintptr_t image)
{
	size_t at;

	BISECT(at, 0, timeline->inferred_count, timeline->inferred[at] < image);
	return (at);
}

size_t
pmcimage_timeline_inferred(const struct pmcimage_timeline *timeline,
    const struct pmcimage *image)
{
	return (count_before(timeline, (uintptr_t)image + 1) -
	    count_before(timeline, (uintptr_t)image));
}
