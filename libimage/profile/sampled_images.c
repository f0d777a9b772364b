/* SPDX-License-Identifier: BSD-2-Clause */
/* Groups places by image. */
#include "libpmclog/support/array.h"

#include "frames.h"
#include "sampled_images.h"

/* Copies of one image end up next to each other. */
static int
by_path(const void *left, const void *right)
{
	const struct sampled_image *a = left, *b = right;
	int order = compare_images(pmcimage_info_of(a->image),
	    pmcimage_info_of(b->image));

	if (order == 0)
		order = COMPARE((uintptr_t)a->image, (uintptr_t)b->image);
	return (order != 0 ? order : COMPARE(b->inferred, a->inferred));
}

static bool
append(struct sampled_images *sampled, struct sampled_image image)
{
	return (ARRAY_ADD(sampled->all, sampled->count, &image));
}

static void
sort(struct sampled_images *sampled)
{
	if (sampled->count > 0)
		qsort(sampled->all, sampled->count, sizeof(*sampled->all),
		    by_path);
}

bool
sampled_images_of_places(struct sampled_images *sampled,
    const struct places *places, const uint32_t *order,
    const struct pmcimage_timeline *timeline)
{
	for (size_t first = 0, end; first < places->count; first = end) {
		struct pmcimage *image = places->all[order[first]].image;

		BISECT(end, first, places->count,
		    places->all[order[end]].image == image);
		if (image != NULL &&
		    !append(sampled,
			(struct sampled_image){ .image = image,
			    .inferred = pmcimage_timeline_inferred(timeline,
				image) }))
			return (false);
	}
	sort(sampled);
	return (true);
}

static const struct pmcimage_info *
info_at(const struct sampled_images *sampled, size_t index)
{
	return (pmcimage_info_of(sampled->all[index].image));
}

bool
sampled_images_is_first_copy(const struct sampled_images *sampled, size_t index)
{
	return (index == 0 ||
	    compare_images(info_at(sampled, index - 1),
		info_at(sampled, index)) != 0);
}

bool
sampled_images_has_copy(const struct sampled_images *sampled,
    const struct pmcimage_info *image)
{
	size_t at;

	BISECT(at, 0, sampled->count,
	    compare_images(info_at(sampled, at), image) < 0);
	return (at < sampled->count &&
	    compare_images(info_at(sampled, at), image) == 0);
}

static bool
has_image(const struct sampled_images *sampled, size_t count,
    struct sampled_image key)
{
	size_t at;

	key.inferred = SIZE_MAX;
	BISECT(at, 0, count, by_path(&sampled->all[at], &key) < 0);
	return (at < count && sampled->all[at].image == key.image);
}

/* Merges from the end, so that adding a log does not sort all images again. */
bool
sampled_images_add(struct sampled_images *sampled,
    const struct sampled_images *more)
{
	size_t old = sampled->count, end;

	for (size_t i = 0; i < more->count; i++)
		if (!has_image(sampled, old, more->all[i]) &&
		    !append(sampled, more->all[i]))
			return (false);
	end = sampled->count;
	for (size_t i = more->count; i-- > 0 && end > old;) {
		const struct sampled_image *new = &more->all[i];
		size_t at;

		if (has_image(sampled, old, *new))
			continue;
		BISECT(at, 0, old, by_path(&sampled->all[at], new) < 0);
		end -= old - at;
		memmove(&sampled->all[end], &sampled->all[at],
		    (old - at) * sizeof(*new));
		old = at;
		sampled->all[--end] = *new;
	}
	return (true);
}
