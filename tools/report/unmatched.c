/* SPDX-License-Identifier: BSD-2-Clause */
/* Weighs what each side names in each image, and finds those that disagree. */
#include <math.h>
#include <stdio.h>

#include "libpmclog/support/array.h"

#include "report.h"

/*
 * Addresses have moved if more than 1 in this many of an image's frames is at
 * one that the other side lacks. With no file to group them into functions,
 * many are met only once by chance.
 */
#define MOVED_PART 10
#define MOVED_PART_WITHOUT_FILE 2
#define MOVED_MIN 10

/* A missing file is ignored if a namesake has this many times its frames. */
#define NAMESAKE_PART 100

/* What one side has in the images of one name. Sums count each frame. */
struct usage {
	double leaves, all, unnamed;
	double strays; /* unnamed, at addresses that the other side lacks */
	const struct pmcimage_info *image; /* with unnamed frames, if any has */
	const struct pmcimage_info *missing; /* one whose file gave no names */
};

struct image_use {
	struct usage sides[2];
	uint32_t unmatched; /* 1 + its index among them, or 0 */
};

struct finder {
	const struct frames *frames;
	struct frame_use {
		double leaves[2], all[2];
		uint32_t image;
	} * uses;
	struct table names; /* of the images; the first is for none */
	struct image_use *images;
	double samples[2];
};

static bool
lacks_file(const struct pmcimage_info *image)
{
	return (image != NULL && image->status != PMCIMAGE_FOUND &&
	    !image->is_noted);
}

/* There is a file at its path, but not the one that ran. */
static bool
is_refused(const struct pmcimage_info *image)
{
	return (image->status == PMCIMAGE_WRONG_BUILD ||
	    image->status == PMCIMAGE_WRONG_BUILD_ID ||
	    image->status == PMCIMAGE_WRONG_CHECKSUM ||
	    image->status == PMCIMAGE_WRONG_CODE ||
	    image->status == PMCIMAGE_CHANGED);
}

static void
count_frames(struct finder *finder, const struct stacks *stacks,
    const struct table *labels)
{
	for (size_t i = 0; i < stacks->count; i++) {
		const struct stack *stack = &stacks->all[i];
		uint32_t side = labels_at(labels, stack->group)->series;
		double count = (double)stack->count;

		finder->samples[side] += count;
		finder->uses[stack_leaf(stack)].leaves[side] += count;
		for (uint32_t j = 0; j < stack->depth; j++)
			finder->uses[stack->frames[j]].all[side] += count;
	}
}

static bool
number_images(struct finder *finder)
{
	bool ok = strtab_add(&finder->names, "[unknown]") != TABLE_NO_ROW;

	for (size_t i = 0; ok && i < finder->frames->count; i++)
		ok = (finder->uses[i].image = strtab_add(&finder->names,
			  image_name_across_runs(finder->frames->all[i]
						     .image))) != TABLE_NO_ROW;
	return (ok &&
	    (finder->images = array_new(finder->names.row_count,
		 sizeof(*finder->images))) != NULL);
}

/* `is_shared` says whether the other side has a frame of that name. */
static void
add_usage(struct usage *usage, const struct frame *frame, double leaves,
    double all, bool is_shared)
{
	if (all == 0)
		return;
	usage->leaves += leaves;
	usage->all += all;
	if (usage->image == NULL || !frame->named)
		usage->image = frame->image;
	if (frame->named)
		return;
	usage->unnamed += all;
	usage->strays += is_shared ? 0 : all;
	if (lacks_file(frame->image))
		usage->missing = frame->image;
}

/* Frames of one name follow each other. */
static void
count_images(struct finder *finder)
{
	const struct frame *frames = finder->frames->all;
	const struct frame_use *uses = finder->uses;
	size_t count = finder->frames->count;

	for (size_t first = 0, end; first < count; first = end) {
		bool is_on[2] = { false, false };

		for (end = first; end < count &&
		     strcmp(frames[first].name, frames[end].name) == 0;
		     end++)
			for (int side = 0; side < 2; side++)
				is_on[side] |= uses[end].all[side] > 0;
		for (size_t i = first; i < end; i++)
			for (int side = 0; side < 2; side++)
				add_usage(&finder->images[uses[i].image]
					       .sides[side],
				    &frames[i], uses[i].leaves[side],
				    uses[i].all[side], is_on[!side]);
	}
}

static bool
has_moved(const struct usage *usage, double part)
{
	return (usage->strays >= MOVED_MIN &&
	    usage->strays * part > usage->all);
}

/* Whether both sides name the same addresses in the same way. */
static bool
have_one_file(const struct usage *own, const struct usage *other)
{
	return (compare_images(own->image, other->image) == 0 ||
	    (own->image->build_id[0] != '\0' && other->unnamed > 0 &&
		strcmp(own->image->build_id, other->image->build_id) == 0));
}

/* Returns the image for which `own` lacks the names, or NULL. */
static const struct pmcimage_info *
nameless_image(const struct usage *own, const struct usage *other)
{
	if (own->missing == NULL)
		return (other->all > 0 && other->missing == NULL &&
			    has_moved(own, MOVED_PART) &&
			    !have_one_file(own, other) ?
			own->image :
			NULL);
	if (own->unnamed * NAMESAKE_PART < own->all)
		return (NULL);
	if (is_refused(own->missing) ||
	    (other->all > 0 && other->missing == NULL))
		return (own->missing);
	/* A file that both sides lack is compared by address. */
	return (has_moved(own, MOVED_PART_WITHOUT_FILE) &&
		    has_moved(other, MOVED_PART_WITHOUT_FILE) ?
		own->missing :
		NULL);
}

/* Returns 1 + its index, or 0 if out of memory. */
static uint32_t
add_image(struct unmatched *unmatched, const struct pmcimage_info *nameless,
    bool is_base)
{
	struct unmatched_image image = { .nameless = nameless,
		.is_base = is_base };
	const char *name = image_name_across_runs(nameless);

	if (asprintf(&image.label, name[0] == '[' ? "%s" : "[%s]", name) < 0)
		return (0);
	if (ARRAY_ADD(unmatched->all, unmatched->count, &image))
		return (unmatched->count);
	free(image.label);
	return (0);
}

static bool
is_only_on(const struct image_use *image, int side)
{
	return (image->sides[side].all > 0 && image->sides[!side].all == 0);
}

/* Whether only `side` has the image, and names none of it. */
static bool
is_orphan(const struct image_use *image, int side)
{
	return (is_only_on(image, side) &&
	    image->sides[side].unnamed == image->sides[side].all);
}

static double
leaf_share(const struct finder *finder, size_t image, int side)
{
	return (finder->images[image].sides[side].leaves /
	    MAX(finder->samples[side], 1));
}

/*
 * Code that one side names may, on the other `side`, lie in no image, as
 * without a JIT file; or in a missing file of another name. That is assumed for
 * each image that only the first has, if `side` has enough such samples.
 */
static bool
match_orphans(struct unmatched *unmatched, struct finder *finder, int side)
{
	double share = fmax(0,
	    leaf_share(finder, 0, side) - leaf_share(finder, 0, !side));
	double largest = share;
	struct image_use *images = finder->images;
	const struct pmcimage_info *nameless = NULL;
	bool includes_unknown = share > 0;
	uint32_t number = 0;

	for (size_t i = 1; i < finder->names.row_count; i++) {
		if (!is_orphan(&images[i], side))
			continue;
		share += leaf_share(finder, i, side);
		if (leaf_share(finder, i, side) > largest) {
			largest = leaf_share(finder, i, side);
			nameless = images[i].sides[side].image;
		}
	}
	if (share * finder->samples[side] < MOVED_MIN)
		return (true);
	for (size_t i = 1; i < finder->names.row_count; i++) {
		double named = leaf_share(finder, i, !side);

		if (!is_only_on(&images[i], !side) ||
		    images[i].unmatched != 0 || is_orphan(&images[i], !side) ||
		    named > 2 * share || named * MOVED_PART < share)
			continue;
		if (number == 0 &&
		    (number = add_image(unmatched, nameless, side)) == 0)
			return (false);
		images[i].unmatched = number;
	}
	for (size_t i = 0; number != 0 && i < finder->names.row_count; i++)
		if (i == 0 ? includes_unknown && nameless == NULL :
			     is_orphan(&images[i], side))
			images[i].unmatched = number;
	return (true);
}

static bool
check_images(struct unmatched *unmatched, struct finder *finder)
{
	if (!match_orphans(unmatched, finder, 1) ||
	    !match_orphans(unmatched, finder, 0))
		return (false);
	for (size_t i = 1; i < finder->names.row_count; i++) {
		struct image_use *image = &finder->images[i];

		for (int side = 1; side >= 0 && image->unmatched == 0; side--) {
			const struct pmcimage_info *nameless =
			    nameless_image(&image->sides[side],
				&image->sides[!side]);

			if (nameless != NULL &&
			    (image->unmatched = add_image(unmatched, nameless,
				 side)) == 0)
				return (false);
		}
	}
	return (true);
}

bool
unmatched_find(struct unmatched *unmatched, const struct profile *profile)
{
	const struct frames *frames = &profile->frames;
	struct finder finder = { .frames = frames,
		.uses = array_new(frames->count, sizeof(*finder.uses)) };
	bool ok;

	unmatched->of_frame = array_new(frames->count, sizeof(uint32_t));
	unmatched->frame_count = frames->count;
	ok = finder.uses != NULL && unmatched->of_frame != NULL &&
	    number_images(&finder);
	if (ok) {
		count_frames(&finder, &profile->stacks, &profile->labels);
		count_images(&finder);
		ok = check_images(unmatched, &finder);
	}
	for (size_t i = 0; ok && i < frames->count; i++)
		unmatched->of_frame[i] =
		    finder.images[finder.uses[i].image].unmatched;
	for (uint32_t i = 0; ok && i < finder.names.row_count; i++)
		finder.names.rows[i].count = finder.images[i].unmatched;
	unmatched->by_image = finder.names;
	free(finder.uses);
	free(finder.images);
	return (ok);
}

const char *
unmatched_label(const struct unmatched *unmatched,
    const struct pmcimage_info *image)
{
	const struct table *names = &unmatched->by_image;

	for (uint32_t i = 0; i < names->row_count; i++)
		if (names->rows[i].count > 0 &&
		    strcmp(strtab_text(names, i),
			image_name_across_runs(image)) == 0)
			return (unmatched->all[names->rows[i].count - 1].label);
	return (NULL);
}

bool
unmatched_add_frames(struct unmatched *unmatched, struct frames *frames,
    uint32_t *numbers)
{
	if (!frames_make_room(frames, unmatched->count))
		return (false);
	for (size_t i = 0; i < unmatched->count; i++) {
		struct unmatched_image *image = &unmatched->all[i];
		char *name = strdup(image->label);

		if (name == NULL)
			return (false);
		image->frame = frames->count;
		frames->all[frames->count++] = (struct frame){ .name = name,
			.image = image->nameless };
	}
	for (size_t i = 0; i < unmatched->frame_count; i++)
		if (unmatched->of_frame[i] != 0)
			numbers[i] =
			    unmatched->all[unmatched->of_frame[i] - 1].frame;
	return (true);
}

void
unmatched_release(struct unmatched *unmatched)
{
	for (size_t i = 0; i < unmatched->count; i++)
		free(unmatched->all[i].label);
	free(unmatched->all);
	free(unmatched->of_frame);
	table_release(&unmatched->by_image);
}
