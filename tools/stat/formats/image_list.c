/* SPDX-License-Identifier: BSD-2-Clause */
/* Sorts a set's images, and searches them. */
#include <string.h>

#include "libimage/profile/frames.h"
#include "libpmclog/support/array.h"

#include "image_list.h"

static int
by_path(const void *left, const void *right)
{
	const struct listed_image *a = left, *b = right;
	int order = compare_images(a->info, b->info);

	return (order != 0 ? order : COMPARE(a->order, b->order));
}

/* Compares two texts from their last bytes on. */
static int
compare_ends(const char *a, const char *b)
{
	size_t i = strlen(a), j = strlen(b);

	for (; i > 0 && j > 0; i--, j--)
		if (a[i - 1] != b[j - 1])
			return (COMPARE(a[i - 1], b[j - 1]));
	return (COMPARE(i, j));
}

static int
by_end(const void *left, const void *right)
{
	return (compare_ends(*(const char *const *)left,
	    *(const char *const *)right));
}

static bool
list_found(struct image_list *image_list)
{
	image_list->found = array_new(image_list->count, sizeof(char *));
	if (image_list->found == NULL)
		return (false);
	for (size_t i = 0; i < image_list->count; i++)
		if (image_list->all[i].info->status == PMCIMAGE_FOUND)
			image_list->found[image_list->found_count++] =
			    image_list->all[i].info->path;
	qsort(image_list->found, image_list->found_count, sizeof(char *),
	    by_end);
	return (true);
}

bool
image_list_build(struct image_list *image_list, struct pmcimage_set *set)
{
	struct listed_image *all;

	*image_list = (struct image_list){ 0 };
	for (struct pmcimage *image = NULL;
	     (image = pmcimage_next(set, image)) != NULL; image_list->met++) {
		all = array_room(image_list->all, image_list->met,
		    sizeof(*all));
		if (all == NULL)
			return (false);
		image_list->all = all;
		all[image_list->met] = (struct listed_image){ .image = image,
			.info = pmcimage_info_of(image),
			.order = image_list->met };
	}
	if ((all = image_list->all) == NULL)
		return (true);
	qsort(all, image_list->met, sizeof(*all), by_path);
	image_list->count = 1;
	for (size_t i = 1; i < image_list->met; i++)
		if (compare_images(all[image_list->count - 1].info,
			all[i].info) != 0)
			all[image_list->count++] = all[i];
	return (list_found(image_list));
}

size_t
image_list_index(const struct image_list *image_list,
    const struct pmcimage_info *info)
{
	size_t at;

	BISECT(at, 0, image_list->count,
	    compare_images(image_list->all[at].info, info) < 0);
	return (at);
}

/* An image from a jail has the jail's root in front of its logged path. */
static bool
has_file_in_jail(const struct image_list *image_list, const char *path)
{
	const char *next;
	size_t at;

	BISECT(at, 0, image_list->found_count,
	    compare_ends(image_list->found[at], path) < 0);
	if (at == image_list->found_count)
		return (false);
	next = image_list->found[at];
	return (strlen(next) > strlen(path) &&
	    strcmp(next + strlen(next) - strlen(path), path) == 0);
}

bool
image_list_has_file(const struct image_list *image_list, const char *path)
{
	const struct listed_image *all = image_list->all;
	size_t at;

	BISECT(at, 0, image_list->count, strcmp(all[at].info->path, path) < 0);
	if (at == image_list->count || strcmp(all[at].info->path, path) != 0)
		return (has_file_in_jail(image_list, path));
	for (; at < image_list->count && strcmp(all[at].info->path, path) == 0;
	     at++)
		if (all[at].info->status == PMCIMAGE_FOUND)
			return (true);
	return (false);
}

void
image_list_release(struct image_list *image_list)
{
	free(image_list->all);
	free(image_list->found);
}
