/* SPDX-License-Identifier: BSD-2-Clause */
/* Sorts a profile's leaves and arcs into gmon files, and names those. */
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>

#include "libpmclog/support/array.h"
#include "tools/formats/escape.h"

#include "gmons.h"
#include "statstyle.h"
#include "tree.h"

/* Until they are rounded, leaves and arcs count in such parts of a sample. */
#define PARTS 65536

struct planner {
	struct gmons *gmons;
	const struct profile *profile;
	uint32_t *events;  /* by group */
	uint64_t *weights; /* by group, in parts */
};

/*
 * A sample counts as the part that its rate is of its event's highest. If one
 * rate is not known, all count alike. Returns NULL if out of memory.
 */
static uint64_t *
weigh_groups(const struct table *groups, const uint32_t *events)
{
	struct rates {
		uint64_t highest;
		bool lacks_one;
	} *rates = array_new(groups->row_count, sizeof(*rates));
	uint64_t *weights = rates == NULL ?
	    NULL :
	    array_new(groups->row_count, sizeof(*weights));

	for (uint32_t i = 0; weights != NULL && i < groups->row_count; i++) {
		struct rates *event = &rates[events[i]];
		uint64_t rate = labels_at(groups, i)->rate;

		if (groups->rows[i].count == 0)
			continue;
		event->highest = MAX(event->highest, rate);
		event->lacks_one |= rate == 0;
	}
	for (uint32_t i = 0; weights != NULL && i < groups->row_count; i++) {
		const struct rates *event = &rates[events[i]];
		uint64_t rate = labels_at(groups, i)->rate;

		weights[i] = event->lacks_one || rate >= event->highest ?
		    PARTS :
		    (uint64_t)(PARTS * (double)rate / (double)event->highest);
	}
	free(rates);
	return (weights);
}

static struct mark
mark_in(const struct planner *planner, const struct frame *frame,
    uint32_t group)
{
	return ((struct mark){
	    .image = image_list_index(planner->gmons->image_list, frame->image),
	    .event = planner->events[group] });
}

static bool
append(struct gmons *gmons, struct mark mark)
{
	return (ARRAY_ADD(gmons->marks, gmons->mark_count, &mark));
}

static bool
count_leaf(struct table *sums, struct mark mark, enum mark_kind kind,
    uint64_t from, uint64_t count)
{
	mark.kind = kind;
	mark.from = from;
	return (table_add(sums, &mark, sizeof(mark), count) != TABLE_NO_ROW);
}

static bool
add_leaves(const struct planner *planner)
{
	const struct stacks *stacks = &planner->profile->stacks;
	struct table sums = { 0 };
	bool ok = true;

	for (size_t i = 0; ok && i < stacks->count; i++) {
		const struct stack *stack = &stacks->all[i];
		const struct frame *leaf =
		    &planner->profile->frames.all[stack_leaf(stack)];
		struct mark mark;

		if (!frame_has_file(leaf))
			continue;
		mark = mark_in(planner, leaf, stack->group);
		ok = count_leaf(&sums, mark, MARK_COUNTER, stack->group,
			 stack->count) &&
		    count_leaf(&sums, mark, MARK_LEAF, leaf->place.vaddr,
			stack->count * planner->weights[stack->group]);
	}
	for (uint32_t i = 0; ok && i < sums.row_count; i++) {
		struct mark mark = *(const struct mark *)table_key(&sums, i);

		mark.count = sums.rows[i].count;
		ok = append(planner->gmons, mark);
	}
	table_release(&sums);
	return (ok);
}

static bool
add_arcs(const struct planner *planner, const struct node *node, uint32_t group)
{
	for (uint32_t i = 0; i < node->child_count; i++) {
		const struct node *caller = &node->children[i];
		struct mark mark;

		if (!add_arcs(planner, caller, group))
			return (false);
		if (node->frame == NULL || !frame_has_file(node->frame) ||
		    compare_images(node->frame->image, caller->frame->image) !=
			0)
			continue;
		mark = mark_in(planner, node->frame, group);
		if (!append(planner->gmons,
			(struct mark){ .image = mark.image,
			    .event = mark.event,
			    .kind = MARK_ARC,
			    .from = caller->frame->function.start,
			    .to = node->frame->function.start,
			    .count = caller->count * planner->weights[group] }))
			return (false);
	}
	return (true);
}

static bool
add_trees(const struct planner *planner, uint32_t depth)
{
	const struct profile *profile = planner->profile;
	uint32_t *functions = frames_functions(&profile->frames);
	bool ok = functions != NULL;

	for (uint32_t i = 0; ok && i < profile->labels.row_count; i++) {
		struct node *root = tree_build(&profile->frames,
		    &(struct tree_options){ .depth = depth,
			.stacks = stacks_of_group(&profile->stacks, i),
			.functions = functions });

		ok = root != NULL && add_arcs(planner, root, i);
		free(root);
	}
	free(functions);
	return (ok);
}

static int
by_file(const struct mark *a, const struct mark *b)
{
	return (a->image != b->image ? COMPARE(a->image, b->image) :
				       COMPARE(a->event, b->event));
}

static int
in_order(const void *left, const void *right)
{
	const struct mark *a = left, *b = right;

	if (by_file(a, b) != 0)
		return (by_file(a, b));
	if (a->kind != b->kind)
		return (COMPARE(a->kind, b->kind));
	if (a->from != b->from)
		return (COMPARE(a->from, b->from));
	return (a->to != b->to ? COMPARE(a->to, b->to) :
				 COMPARE(a->count, b->count));
}

/* What one mark loses by rounding goes to the next, so that the sums hold. */
static void
round_counts(struct mark *marks, size_t count)
{
	uint64_t carried = 0;

	for (size_t i = 0; i < count; i++) {
		if (i == 0 || by_file(&marks[i - 1], &marks[i]) != 0 ||
		    marks[i - 1].kind != marks[i].kind)
			carried = PARTS / 2;
		if (marks[i].kind == MARK_COUNTER)
			continue;
		carried += marks[i].count;
		marks[i].count = carried / PARTS;
		carried %= PARTS;
	}
}

/* An image with only callers has no file, nor has one that is not ELF. */
static bool
add_file(struct gmons *gmons, struct gmon gmon)
{
	struct pmcimage *image = gmons->image_list->all[gmon.image].image;
	int has_code;

	if (gmon.marks[MARK_LEAF].count == 0)
		return (true);
	if ((has_code = pmcimage_code_of(image, &gmon.code)) <= 0)
		return (has_code == 0);
	return (gmon_lay_out(&gmon, image) &&
	    ARRAY_ADD(gmons->all, gmons->count, &gmon));
}

static bool
add_files(struct gmons *gmons, const struct table *groups, bool wide)
{
	const struct mark *at = gmons->marks, *end = at + gmons->mark_count;

	qsort(gmons->marks, gmons->mark_count, sizeof(*at), in_order);
	round_counts(gmons->marks, gmons->mark_count);
	while (at < end) {
		struct gmon gmon = { .image = at->image,
			.event = labels_at(groups, at->event)->event,
			.counter_size = wide ? sizeof(uint64_t) :
					       sizeof(uint16_t) };

		for (const struct mark *first = at;
		     at < end && by_file(first, at) == 0; at++)
			if (gmon.marks[at->kind].count++ == 0)
				gmon.marks[at->kind].all = at;
		if (!add_file(gmons, gmon))
			return (false);
	}
	return (true);
}

void
gmons_release(struct gmons *gmons)
{
	free(gmons->names);
	free(gmons->all);
	free(gmons->marks);
}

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

/* Gives each image its name. It fails as above. */
static bool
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

bool
gmons_plan(struct gmons *gmons, const struct profile *profile,
    const struct image_list *image_list, uint32_t depth, bool wide)
{
	struct planner planner = { .gmons = gmons,
		.profile = profile,
		.events = labels_first_alike(&profile->labels, false) };
	bool ok;

	*gmons = (struct gmons){ .image_list = image_list };
	ok = planner.events != NULL &&
	    (planner.weights = weigh_groups(&profile->labels,
		 planner.events)) != NULL &&
	    gmons_name(gmons) && add_leaves(&planner) &&
	    add_trees(&planner, depth) &&
	    (gmons->marks == NULL || add_files(gmons, &profile->labels, wide));
	free(planner.events);
	free(planner.weights);
	return (ok);
}

/* The functions that a gmon file speaks of, as a table for gprof -S. */

struct writer {
	struct outbuf *out;
	const struct gmon *gmon;
	struct pmcimage *image;
	struct table starts; /* that have been written */
};

/* gprof stretches a function to the next, so a bare address gets a line too. */
static void
put_function(struct writer *writer, uint64_t vaddr)
{
	struct pmcimage_symbol symbol = { .name = NULL, .start = vaddr };
	int found = pmcimage_symbol_at(writer->image, vaddr, &symbol);
	uint32_t row = table_add(&writer->starts, &symbol.start,
	    sizeof(symbol.start), 1);

	if (found < 0 || row == TABLE_NO_ROW) {
		outbuf_fail(writer->out, ENOMEM);
		return;
	}
	if (writer->starts.rows[row].count > 1)
		return;
	outbuf_printf(writer->out, "%" PRIx64 " T ",
	    symbol.start - writer->gmon->origin);
	if (found > 0)
		outbuf_escape(writer->out, DIALECT_WORD, symbol.name);
	else
		outbuf_printf(writer->out, "0x%" PRIx64, vaddr);
	outbuf_puts(writer->out, "\n");
}

/* The last line only ends the one before it. */
void
stat_gmon_symbols_write(struct outbuf *out, const struct profile *profile,
    const struct stat_style *stat)
{
	const struct gmon *gmon = stat->gmon;
	struct writer writer = { .out = out,
		.gmon = gmon,
		.image = stat->gmons->image_list->all[gmon->image].image };
	struct marks leaves = gmon->marks[MARK_LEAF];
	struct marks arcs = gmon->marks[MARK_ARC];

	(void)profile;
	for (size_t i = 0; i < leaves.count; i++)
		put_function(&writer, leaves.all[i].from);
	for (size_t i = 0; i < arcs.count; i++) {
		put_function(&writer, arcs.all[i].from);
		put_function(&writer, arcs.all[i].to);
	}
	outbuf_printf(out, "%" PRIx64 " T etext\n",
	    gmon->code.end - gmon->origin);
	table_release(&writer.starts);
}
