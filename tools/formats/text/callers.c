/*
 * Who calls a function, and what it calls. Under recursion the callers start at
 * its innermost frame and the callees at its outermost, so that each tree has
 * every sample once and hides no call.
 */
#include <errno.h>

#include "libpmclog/support/array.h"

#include "branches.h"
#include "sections.h"
#include "tools/formats/formats.h"

/* Both fill in the frames that follow the function, and return how many. */
typedef size_t cut_function(const struct stack *, uint32_t function,
    uint32_t *);

static size_t
callers_in(const struct stack *stack, uint32_t function, uint32_t *frames)
{
	size_t at = stack->depth - 1, count = 0;

	while (stack->frames[at] != function)
		at--;
	while (at > 0)
		frames[count++] = stack->frames[--at];
	return (count);
}

static size_t
callees_in(const struct stack *stack, uint32_t function, uint32_t *frames)
{
	size_t at = 0;

	while (stack->frames[at++] != function)
		;
	memcpy(frames, stack->frames + at,
	    (stack->depth - at) * sizeof(*frames));
	return (stack->depth - at);
}

static bool
cut_all(struct stacks *stacks, const struct match *subject, cut_function *cut)
{
	uint32_t *key = array_new(1 + STACK_DEPTH_MAX, sizeof(*key));
	bool ok = key != NULL;

	for (size_t i = 0; ok && i < subject->stack_count; i++) {
		size_t depth = cut(&subject->stacks[i], subject->first,
		    key + 1);

		ok = depth == 0 ||
		    table_add(&stacks->table, key, (1 + depth) * sizeof(*key),
			subject->stacks[i].count) != TABLE_NO_ROW;
	}
	free(key);
	return (ok && stacks_sort(stacks, 1));
}

static void
put_tree(struct branches branches, const struct match *subject,
    cut_function *cut, const char *heading)
{
	struct outbuf *out = branches.columns->out;
	struct stacks stacks = { 0 };

	if (cut_all(&stacks, subject, cut)) {
		section_start_remark(branches.columns);
		outbuf_printf(out, "%s:%s\n", heading,
		    stacks.count == 0 ? " none sampled" : "");
		branches_put(&branches, stacks_of_group(&stacks, 0));
	} else {
		outbuf_fail(out, ENOMEM);
	}
	stacks_release(&stacks);
}

static void
put_section(const struct columns *columns, const struct report *report,
    const struct match *subject, void *context)
{
	struct branches branches = { .columns = columns,
		.frames = &report->profile.frames,
		.self_at = SELF_NOWHERE,
		.whole = subject->score.total,
		.indent = "  " };

	(void)context;
	put_tree(branches, subject, callers_in, "callers");
	branches.self_at = SELF_AT_ENDS;
	put_tree(branches, subject, callees_in, "callees");
}

void
callers_show(struct outbuf *out, const struct report *report,
    const struct view *view)
{
	sections_put(out, report, view, put_section, NULL);
}
