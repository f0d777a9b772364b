/* SPDX-License-Identifier: BSD-2-Clause */
/* Counts the unnamed frames of a profile by image. */
#include "libpmclog/support/array.h"

#include "unresolved.h"

static int
by_image(const void *left, const void *right)
{
	const struct unresolved_image *a = left, *b = right;

	return (compare_images(a->image, b->image));
}

static int
by_size(const void *left, const void *right)
{
	const struct unresolved_image *a = left, *b = right;

	if (a->leaves != b->leaves)
		return (COMPARE(b->leaves, a->leaves));
	if (a->callers != b->callers)
		return (COMPARE(b->callers, a->callers));
	return (by_image(a, b));
}

/* Makes an empty entry for each image with an unnamed frame, in order. */
static void
list_images(struct unresolved *unresolved, const struct frames *frames)
{
	struct unresolved_image *images = unresolved->images;
	size_t count = 0;

	for (size_t i = 0; i < frames->count; i++)
		if (!frames->all[i].named)
			images[count++].image = frames->all[i].image;
	qsort(images, count, sizeof(*images), by_image);
	for (size_t i = 0; i < count; i++)
		if (i == 0 ||
		    by_image(&images[unresolved->image_count - 1],
			&images[i]) != 0)
			images[unresolved->image_count++] = images[i];
}

static struct unresolved_image *
entry_of(const struct unresolved *unresolved, const struct pmcimage_info *image)
{
	struct unresolved_image key = { .image = image };

	return (bsearch(&key, unresolved->images, unresolved->image_count,
	    sizeof(key), by_image));
}

/* A stack counts once per image; `charged` has the last that did for each. */
static void
charge(struct unresolved *unresolved, const bool *is_named,
    const struct frames *frames, const struct stack *stack,
    const struct stack **charged)
{
	bool has_unnamed_caller = false;

	for (uint32_t i = stack->depth; i-- > 0;) {
		const struct frame *frame = &frames->all[stack->frames[i]];
		bool is_leaf = i == stack->depth - 1;
		struct unresolved_image *entry;

		if (is_named[stack->frames[i]]) {
			unresolved->named += is_leaf ? stack->count : 0;
			continue;
		}
		has_unnamed_caller |= !is_leaf;
		entry = entry_of(unresolved, frame->image);
		if (charged[entry - unresolved->images] == stack)
			continue;
		charged[entry - unresolved->images] = stack;
		*(is_leaf ? &entry->leaves : &entry->callers) += stack->count;
	}
	unresolved->unnamed_callers += has_unnamed_caller ? stack->count : 0;
}

bool
unresolved_count(struct unresolved *unresolved, const struct profile *profile)
{
	const struct frames *frames = &profile->frames;
	const struct stack **charged = array_new(frames->count,
	    sizeof(struct stack *));
	bool *is_named = array_new(frames->count, sizeof(*is_named));
	struct unresolved_image *images = array_new(frames->count,
	    sizeof(*images));

	*unresolved = (struct unresolved){ .samples = profile->samples,
		.empty_chains = profile->empty_chains,
		.images = images,
		.systems = profile->capture.systems };
	if (images == NULL || charged == NULL || is_named == NULL) {
		free(is_named);
		free(charged);
		return (false);
	}
	for (size_t i = 0; i < frames->count; i++)
		is_named[i] = frames->all[i].named;
	list_images(unresolved, frames);
	if (unresolved->image_count == 0)
		unresolved->named = profile->samples;
	for (size_t i = 0;
	     unresolved->image_count > 0 && i < profile->stacks.count; i++)
		charge(unresolved, is_named, frames, &profile->stacks.all[i],
		    charged);
	free(is_named);
	free(charged);
	if (profile->empty_chains > 0)
		entry_of(unresolved, NULL)->leaves -= profile->empty_chains;
	qsort(images, unresolved->image_count, sizeof(*images), by_size);
	if (unresolved->image_count > 0 &&
	    images[unresolved->image_count - 1].leaves +
		    images[unresolved->image_count - 1].callers ==
		0)
		unresolved->image_count--;
	return (true);
}

const char *
status_verdict(enum pmcimage_status status)
{
	static const char *const verdicts[] = {
		[PMCIMAGE_FOUND] = "has no symbol for the address",
		[PMCIMAGE_NO_PATH] =
		    "is a file whose path the kernel could not log",
		[PMCIMAGE_NOT_FOUND] = "was not found",
		[PMCIMAGE_UNKNOWN_ROOT] =
		    "ran in a jail or chroot whose root is not known",
		[PMCIMAGE_UNREADABLE] = "cannot be read",
		[PMCIMAGE_NOT_ELF] = "is not an ELF file with code",
		[PMCIMAGE_WRONG_MACHINE] = "is for another architecture",
		[PMCIMAGE_WRONG_SYSTEM] = "here is not FreeBSD's",
		[PMCIMAGE_WRONG_BUILD] =
		    "is another build: it cannot lie where the log has it",
		[PMCIMAGE_WRONG_BUILD_ID] =
		    "is another build: the log gives another build id",
		[PMCIMAGE_WRONG_CHECKSUM] =
		    "is another build: the log gives another size or checksum",
		[PMCIMAGE_WRONG_CODE] =
		    "is another build: its code contradicts the call chains",
		[PMCIMAGE_CHANGED] =
		    "was changed after the log began, and the call chains do not confirm it",
	};

	return (verdicts[status]);
}
