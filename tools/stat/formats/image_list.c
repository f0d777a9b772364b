/* Sorts a set's images, and searches them. */
#include <string.h>

#include "libpmclog/support/array.h"

#include "image_list.h"
#include "libimage/profile/frames.h"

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
list_found(struct inventory *inventory)
{
	inventory->found = array_new(inventory->count, sizeof(char *));
	if (inventory->found == NULL)
		return (false);
	for (size_t i = 0; i < inventory->count; i++)
		if (inventory->all[i].info->status == PMCIMAGE_FOUND)
			inventory->found[inventory->found_count++] =
			    inventory->all[i].info->path;
	qsort(inventory->found, inventory->found_count, sizeof(char *), by_end);
	return (true);
}

bool
inventory_take(struct inventory *inventory, struct pmcimage_set *set)
{
	struct listed_image *all;

	*inventory = (struct inventory){ 0 };
	for (struct pmcimage *image = NULL;
	     (image = pmcimage_next(set, image)) != NULL; inventory->met++) {
		all = array_room(inventory->all, inventory->met, sizeof(*all));
		if (all == NULL)
			return (false);
		inventory->all = all;
		all[inventory->met] = (struct listed_image){ .image = image,
			.info = pmcimage_info_of(image),
			.order = inventory->met };
	}
	if ((all = inventory->all) == NULL)
		return (true);
	qsort(all, inventory->met, sizeof(*all), by_path);
	inventory->count = 1;
	for (size_t i = 1; i < inventory->met; i++)
		if (compare_images(all[inventory->count - 1].info,
			all[i].info) != 0)
			all[inventory->count++] = all[i];
	return (list_found(inventory));
}

size_t
inventory_index(const struct inventory *inventory,
    const struct pmcimage_info *info)
{
	size_t at;

	BISECT(at, 0, inventory->count,
	    compare_images(inventory->all[at].info, info) < 0);
	return (at);
}

/* An image from a jail has the jail's root in front of its logged path. */
static bool
has_file_in_jail(const struct inventory *inventory, const char *path)
{
	const char *next;
	size_t at;

	BISECT(at, 0, inventory->found_count,
	    compare_ends(inventory->found[at], path) < 0);
	if (at == inventory->found_count)
		return (false);
	next = inventory->found[at];
	return (strlen(next) > strlen(path) &&
	    strcmp(next + strlen(next) - strlen(path), path) == 0);
}

bool
inventory_has_file(const struct inventory *inventory, const char *path)
{
	const struct listed_image *all = inventory->all;
	size_t at;

	BISECT(at, 0, inventory->count, strcmp(all[at].info->path, path) < 0);
	if (at == inventory->count || strcmp(all[at].info->path, path) != 0)
		return (has_file_in_jail(inventory, path));
	for (; at < inventory->count && strcmp(all[at].info->path, path) == 0;
	     at++)
		if (all[at].info->status == PMCIMAGE_FOUND)
			return (true);
	return (false);
}

void
inventory_release(struct inventory *inventory)
{
	free(inventory->all);
	free(inventory->found);
}
