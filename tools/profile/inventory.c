/* Sorts a set's images, and searches them. */
#include <string.h>

#include "compat/array.h"

#include "frames.h"
#include "inventory.h"

static int
by_path(const void *left, const void *right)
{
	const struct listed_image *a = left, *b = right;
	int order = compare_images(a->info, b->info);

	return (order != 0 ? order : COMPARE(a->order, b->order));
}

bool
inventory_take(struct inventory *inventory, struct pmcimage_set *set)
{
	struct listed_image *all;

	*inventory = (struct inventory){ NULL };
	for (struct pmcimage *image = NULL;
	     (image = pmcimage_next(set, image)) != NULL; inventory->met++) {
		all = array_room(inventory->all, inventory->met, sizeof(*all));
		if (all == NULL)
			return (false);
		inventory->all = all;
		all[inventory->met] = (struct listed_image){ image,
			pmcimage_info_of(image), inventory->met };
	}
	if ((all = inventory->all) == NULL)
		return (true);
	qsort(all, inventory->met, sizeof(*all), by_path);
	inventory->count = 1;
	for (size_t i = 1; i < inventory->met; i++)
		if (compare_images(all[inventory->count - 1].info,
			all[i].info) != 0)
			all[inventory->count++] = all[i];
	return (true);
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
	for (size_t i = 0; i < inventory->count; i++) {
		const struct pmcimage_info *info = inventory->all[i].info;
		size_t length = strlen(info->path);

		if (info->status == PMCIMAGE_FOUND && length > strlen(path) &&
		    strcmp(info->path + length - strlen(path), path) == 0)
			return (true);
	}
	return (false);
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
