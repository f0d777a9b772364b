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

/* Makes a loss of nothing for each image with an unnamed frame, in order. */
static void
list_images(struct unresolved *unresolved, const struct frames *frames)
{
	struct unresolved_image *losses = unresolved->losses;
	size_t count = 0;

	for (size_t i = 0; i < frames->count; i++)
		if (!frames->all[i].named)
			losses[count++].image = frames->all[i].image;
	qsort(losses, count, sizeof(*losses), by_image);
	for (size_t i = 0; i < count; i++)
		if (i == 0 ||
		    by_image(&losses[unresolved->loss_count - 1], &losses[i]) !=
			0)
			losses[unresolved->loss_count++] = losses[i];
}

static struct unresolved_image *
loss_of(const struct unresolved *unresolved, const struct pmcimage_info *image)
{
	struct unresolved_image key = { .image = image };

	return (bsearch(&key, unresolved->losses, unresolved->loss_count,
	    sizeof(key), by_image));
}

/* charged has the last stack that counted for each loss, which does so once. */
static void
charge(struct unresolved *unresolved, const struct frames *frames,
    const struct stack *stack, const uint32_t **charged)
{
	bool has_unnamed_caller = false;

	for (uint32_t i = stack->depth; i-- > 0;) {
		const struct frame *frame = &frames->all[stack->frames[i]];
		bool is_leaf = i == stack->depth - 1;
		struct unresolved_image *loss;

		if (frame->named) {
			unresolved->named += is_leaf ? stack->count : 0;
			continue;
		}
		has_unnamed_caller |= !is_leaf;
		loss = loss_of(unresolved, frame->image);
		if (charged[loss - unresolved->losses] == stack->frames)
			continue;
		charged[loss - unresolved->losses] = stack->frames;
		*(is_leaf ? &loss->leaves : &loss->callers) += stack->count;
	}
	unresolved->unnamed_callers += has_unnamed_caller ? stack->count : 0;
}

bool
unresolved_count(struct unresolved *unresolved, const struct profile *profile)
{
	const struct frames *frames = &profile->frames;
	const uint32_t **charged = array_new(frames->count, sizeof(*charged));
	struct unresolved_image *losses = array_new(frames->count,
	    sizeof(*losses));

	*unresolved = (struct unresolved){ .samples = profile->samples,
		.empty_chains = profile->empty_chains,
		.losses = losses,
		.systems = profile->capture.systems };
	if (losses == NULL || charged == NULL) {
		free(charged);
		return (false);
	}
	list_images(unresolved, frames);
	for (uint32_t i = 0; i < profile->stacks.table.row_count; i++) {
		struct stack stack = stack_in(&profile->stacks.table, i);

		charge(unresolved, frames, &stack, charged);
	}
	free(charged);
	if (profile->empty_chains > 0)
		loss_of(unresolved, NULL)->leaves -= profile->empty_chains;
	qsort(losses, unresolved->loss_count, sizeof(*losses), by_size);
	if (unresolved->loss_count > 0 &&
	    losses[unresolved->loss_count - 1].leaves +
		    losses[unresolved->loss_count - 1].callers ==
		0)
		unresolved->loss_count--;
	return (true);
}
