/* A table of the functions with most samples, by self and by total. */
#include <errno.h>
#include <inttypes.h>

#include "compat/array.h"

#include "formats.h"
#include "phrases.h"

#define IMAGE_COLUMNS_MAX 24

struct entry {
	const struct frame *frame;
	uint64_t self, total;
	const struct stack *counted; /* recursion adds to a total only once */
	bool shown;
};

static void
add_stack(struct entry *entries, const struct stack *stack)
{
	entries[stack_leaf(stack)].self += stack->count;
	for (uint32_t i = 0; i < stack->depth; i++) {
		struct entry *entry = &entries[stack->frames[i]];

		if (entry->counted != stack)
			entry->total += stack->count;
		entry->counted = stack;
	}
}

static int
by_total(const void *left, const void *right)
{
	const struct entry *a = left, *b = right;

	if (a->total != b->total)
		return (COMPARE(b->total, a->total));
	return (COMPARE(a->frame, b->frame));
}

static int
by_self(const void *left, const void *right)
{
	const struct entry *a = left, *b = right;

	return (a->self != b->self ? COMPARE(b->self, a->self) :
				     by_total(a, b));
}

static void
show_first(struct entry *entries, size_t count, size_t rows,
    int (*order)(const void *, const void *))
{
	qsort(entries, count, sizeof(*entries), order);
	for (size_t i = 0; i < count && (rows == 0 || i < rows); i++)
		entries[i].shown = true;
}

static const char *
image_name(const struct frame *frame)
{
	return (frame->image == NULL || frame->image->name[0] == '\0' ?
		"-" :
		frame->image->name);
}

static int
image_columns(const struct entry *entries, size_t count)
{
	size_t widest = sizeof("image") - 1;

	for (size_t i = 0; i < count; i++) {
		size_t columns = escaped_columns(image_name(entries[i].frame));

		if (entries[i].shown && columns > widest &&
		    columns <= IMAGE_COLUMNS_MAX)
			widest = columns;
	}
	return ((int)widest);
}

static void
put_count(struct text *text, uint64_t count, uint64_t samples)
{
	text_printf(text, "%6.2f%% %9" PRIu64 "  ", percent(count, samples),
	    count);
}

static bool
are_namesakes(const struct frame *a, const struct frame *b)
{
	return (strcmp(a->name, b->name) == 0 &&
	    compare_images(a->image, b->image) == 0);
}

/* Tells functions of one name and image apart. Such frames are neighbours. */
static void
put_whereabouts(struct text *text, const struct frames *frames,
    const struct frame *frame)
{
	struct pmcimage_position declared = frame->function.declaration;
	size_t index = frame - frames->all;
	bool has_namesake = false, shares_source = false;

	for (size_t i = index > 0 ? index - 1 : 0;
	     i <= index + 1 && i < frames->count; i++) {
		if (i == index || !are_namesakes(frame, &frames->all[i]))
			continue;
		has_namesake = true;
		shares_source |= compare_positions(declared,
				     frames->all[i].function.declaration) == 0;
	}
	if (!has_namesake)
		return;
	if (declared.file != NULL && !shares_source) {
		text_puts(text, " (");
		text_escape(text, DIALECT_TERMINAL, declared.file);
		text_printf(text, ":%" PRIu32 ")", declared.line);
	} else if (frame->function.is_inlined) {
		text_puts(text, " (inlined)");
	} else {
		text_printf(text, " (0x%" PRIx64 ")", frame->function.start);
	}
}

static void
put_entry(struct text *text, const struct entry *entry,
    const struct profile *profile, int columns)
{
	uint64_t samples = profile->samples;
	const char *image = image_name(entry->frame);
	int pad = columns - (int)escaped_columns(image);

	put_count(text, entry->self, samples);
	put_count(text, entry->total, samples);
	text_escape(text, DIALECT_TERMINAL, image);
	text_printf(text, "%*s  ", pad < 0 ? 0 : pad, "");
	text_escape(text, DIALECT_TERMINAL, entry->frame->name);
	put_whereabouts(text, &profile->frames, entry->frame);
	text_puts(text, "\n");
}

static void
put_table(struct text *text, const struct entry *entries, size_t count,
    const struct profile *profile)
{
	int columns = image_columns(entries, count);
	uint64_t others = 0, others_self = 0;

	text_printf(text, "%7s %9s  %7s %9s  %-*s  function\n", "self%", "self",
	    "total%", "total", columns, "image");
	for (size_t i = 0; i < count; i++) {
		if (entries[i].shown) {
			put_entry(text, &entries[i], profile, columns);
		} else {
			others++;
			others_self += entries[i].self;
		}
	}
	if (others == 0)
		return;
	put_count(text, others_self, profile->samples);
	text_printf(text, "%7s %9s  %-*s  [%" PRIu64 " more]\n", "-", "-",
	    columns, "-", others);
}

void
top_write(struct text *text, const struct profile *profile,
    const struct style *style)
{
	size_t count = profile->frames.count;
	struct entry *entries = array_new(count, sizeof(*entries));

	if (entries == NULL) {
		text_fail(text, ENOMEM);
		return;
	}
	for (size_t i = 0; i < count; i++)
		entries[i].frame = &profile->frames.all[i];
	for (size_t i = 0; i < profile->stacks.count; i++)
		add_stack(entries, &profile->stacks.all[i]);
	show_first(entries, count, style->rows, by_total);
	show_first(entries, count, style->rows, by_self);
	describe_profile(text, DIALECT_TERMINAL, profile);
	text_puts(text, "\n\n");
	put_table(text, entries, count, profile);
	free(entries);
}
