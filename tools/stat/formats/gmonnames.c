/* Gives gmon files and their directories safe and distinct names. */
#include <inttypes.h>
#include <stdio.h>

#include "libpmclog/support/array.h"

#include "gmons.h"

/* It leaves room for a number and the extension. */
#define STEM_MAX (NAME_MAX - 32)

void
gmon_spell(file_name name, const char *text)
{
	bool is_dots = strcmp(text, ".") == 0 || strcmp(text, "..") == 0;
	size_t length = 0;

	memset(name, 0, sizeof(file_name));
	for (; *text != '\0' && length < STEM_MAX; text++) {
		unsigned char byte = *text;

		if (is_dots || byte < ' ' || strchr("/%\177", byte) != NULL)
			length += sprintf(name + length, "%%%02X", byte);
		else
			name[length++] = *text;
	}
}

/* Each name that is taken counts how often it was asked for. */
static bool
take_name(struct table *taken, file_name name, const char *base)
{
	size_t length;
	uint32_t first, row;

	gmon_spell(name, base[0] == '\0' ? "unknown" : base);
	length = strlen(name);
	first = row = table_add(taken, name, sizeof(file_name), 1);
	for (bool again = false;
	     row != TABLE_NO_ROW && taken->rows[row].count > 1; again = true) {
		taken->rows[first].count += again;
		snprintf(name + length, sizeof(file_name) - length,
		    "~%03" PRIu64, taken->rows[first].count - 1);
		row = table_add(taken, name, sizeof(file_name), 1);
	}
	memcpy(name + strlen(name), ".gmon", sizeof(".gmon"));
	return (row != TABLE_NO_ROW);
}

bool
gmons_name(struct gmons *gmons)
{
	const struct image_list *image_list = gmons->image_list;
	const struct listed_image **in_order = array_new(image_list->met,
	    sizeof(struct listed_image *));
	struct table taken = { 0 };
	bool ok;

	gmons->names = array_new(image_list->count, sizeof(file_name));
	ok = in_order != NULL && gmons->names != NULL;
	for (size_t i = 0; ok && i < image_list->count; i++)
		in_order[image_list->all[i].order] = &image_list->all[i];
	for (size_t i = 0; ok && i < image_list->met; i++)
		ok = in_order[i] == NULL ||
		    take_name(&taken,
			gmons->names[in_order[i] - image_list->all],
			in_order[i]->info->name);
	table_release(&taken);
	free(in_order);
	return (ok);
}
