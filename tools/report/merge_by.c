/* Frames are in order of name, so the first of a name can stand for it. */
#include "libpmclog/support/array.h"

#include "libpmclog/support/table.h"
#include "merge_by.h"

struct look {
	uint32_t name, image;
};

static const struct pmcimage_info jit_image = { .path = "[JIT]",
	.name = "[JIT]",
	.kind = PMCIMAGE_JIT,
	.status = PMCIMAGE_FOUND,
	.build_id = "",
	.directory = "" };

const char *
image_name_across_runs(const struct pmcimage_info *image)
{
	if (image == NULL)
		return ("[unknown]");
	if (image->kind == PMCIMAGE_JIT)
		return (jit_image.name);
	return (image->name[0] == '\0' ? "[no path]" : image->name);
}

void
frames_share_jit_image(struct frames *frames)
{
	for (size_t i = 0; i < frames->count; i++)
		if (frames->all[i].image != NULL &&
		    frames->all[i].image->kind == PMCIMAGE_JIT)
			frames->all[i].image = &jit_image;
}

static const char *
image_text(const struct frame *frame, enum merge_by merge_by)
{
	const struct pmcimage_info *image = merge_by == MERGE_BY_NAME ?
	    NULL :
	    frame->image;

	if (merge_by == MERGE_BY_IMAGE_PATH && image != NULL &&
	    image->name[0] != '\0')
		return (image->path);
	return (image_name_across_runs(image));
}

/* The numbers come in order of first appearance. */
static bool
number(const struct frames *frames, enum merge_by merge_by, uint32_t *numbers)
{
	struct table images = { 0 }, looks = { 0 };
	const struct frame *all = frames->all;
	struct look look = { 0 };
	bool ok = true;

	for (uint32_t i = 0; ok && i < frames->count; i++) {
		if (merge_by < MERGE_BY_IMAGE_PATH &&
		    strcmp(all[look.name].name, all[i].name) != 0)
			look.name = i;
		look.image = strtab_add(&images, image_text(&all[i], merge_by));
		numbers[i] = table_add(&looks, &look, sizeof(look), 0);
		ok = look.image != TABLE_NO_ROW && numbers[i] != TABLE_NO_ROW;
	}
	table_release(&images);
	table_release(&looks);
	return (ok);
}

static void
keep_first(struct frames *frames, const uint32_t *numbers)
{
	size_t count = 0;

	for (size_t i = 0; i < frames->count; i++) {
		if (numbers[i] == count)
			frames->all[count++] = frames->all[i];
		else
			free(frames->all[i].name);
		frames->all[numbers[i]].sources |= frames->all[i].sources;
	}
	frames->count = count;
}

static bool
call_by_image(struct frames *frames, enum merge_by merge_by)
{
	for (size_t i = 0; i < frames->count; i++) {
		struct frame *frame = &frames->all[i];

		free(frame->name);
		*frame = (struct frame){ .name = strdup(image_text(frame,
					     merge_by)),
			.image = frame->image };
		if (frame->name == NULL)
			return (false);
	}
	return (true);
}

uint32_t *
frames_merge(struct frames *frames, enum merge_by merge_by)
{
	uint32_t *numbers = array_new(frames->count, sizeof(*numbers));

	for (size_t i = 0; numbers != NULL && i < frames->count; i++)
		numbers[i] = i;
	if (numbers == NULL || merge_by == MERGE_BY_NOTHING)
		return (numbers);
	if (number(frames, merge_by, numbers)) {
		keep_first(frames, numbers);
		if (merge_by < MERGE_BY_IMAGE_PATH ||
		    call_by_image(frames, merge_by))
			return (numbers);
	}
	free(numbers);
	return (NULL);
}
