/* SPDX-License-Identifier: BSD-2-Clause */
/* Replays a profile. Each stack is taken apart only the first time. */
#include "libimage/analysis/replay.h"
#include "libpmclog/support/array.h"
#include "libpmclog/support/error.h"

#include "calls.h"

/* The keys of three tables, with no padding. */
struct function_key {
	const struct frame *frame;
	const char *inlined, *file;
};

struct item_key {
	uint32_t function;
	uint32_t is_call;
	uint64_t target; /* a function or a vaddr */
};

/* What a stack adds to: rows of the costs, in a run of the finder's rows. */
struct bill {
	size_t first;
	uint32_t count;
};

struct finder {
	struct calls *calls;
	const struct profile *profile;
	uint32_t *first_frames; /* of each frame's function */
	uint32_t *numbers;	/* of the same, or CALLS_ROOT until it is met */
	struct table functions, items;
	struct bill *bills; /* by stack */
	uint32_t *rows;
	size_t row_count;
	uint64_t *samples; /* so far, by group */
	uint64_t *last;	   /* by cost, the number of its latest sample */
};

/* The frames at an address of a named frame, or none; -1 if out of memory. */
static int
source_at(const struct frame *frame, uint64_t vaddr,
    struct pmcimage_frame frames[PMCIMAGE_FRAMES_MAX])
{
	if (frame == NULL || !frame->named)
		return (0);
	return (pmcimage_frames_at(frame->place.image, vaddr,
	    PMCIMAGE_INLINES | PMCIMAGE_LINES, frames));
}

/* Those that return a number give NO_ITEM if out of memory. */
static uint32_t
add_function(struct finder *finder, struct function_key key, uint32_t line)
{
	struct stat_function function = { .frame = key.frame,
		.inlined = key.inlined,
		.position = { .file = key.file, .line = line },
		.sites = { .first = NO_ITEM },
		.calls = { .first = NO_ITEM } };
	struct pmcimage_frame frames[PMCIMAGE_FRAMES_MAX];
	uint32_t row = table_add(&finder->functions, &key, sizeof(key), 0);
	struct calls *calls = finder->calls;
	struct stat_function *all;
	int count = 0;

	if (row != calls->function_count)
		return (row);
	if (key.frame != NULL && key.inlined == NULL)
		count = source_at(key.frame, key.frame->function.start, frames);
	if (count < 0 ||
	    (all = array_room(calls->functions, row, sizeof(*all))) == NULL)
		return (NO_ITEM);
	if (count > 0 && frames[0].position.line > 0)
		function.position = frames[0].position;
	calls->functions = all;
	all[calls->function_count++] = function;
	return (row);
}

static uint32_t
add_item(struct finder *finder, struct item_key key, struct call_item item)
{
	uint32_t next = finder->items.row_count;
	uint32_t row = table_add(&finder->items, &key, sizeof(key), 0);
	struct stat_function *function =
	    &finder->calls->functions[key.function];
	struct item_list *list = key.is_call ? &function->calls :
					       &function->sites;
	struct call_item *all;

	if (row != next)
		return (row);
	if ((all = array_room(finder->calls->items, row, sizeof(*all))) == NULL)
		return (NO_ITEM);
	finder->calls->items = all;
	all[row] = item;
	all[row].next = NO_ITEM;
	all[row].function = key.function;
	*(list->first == NO_ITEM ? &list->first : &all[list->last].next) = row;
	list->last = row;
	return (row);
}

/* Puts an item's cost on the bill that is being made. */
static bool
charge(struct finder *finder, struct cost_key key)
{
	struct table *costs = &finder->calls->costs;
	uint32_t next = costs->row_count, row, *rows;
	uint64_t *last;

	if (key.item == NO_ITEM ||
	    (row = table_add(costs, &key, sizeof(key), 0)) == TABLE_NO_ROW ||
	    (rows = array_room(finder->rows, finder->row_count,
		 sizeof(*rows))) == NULL)
		return (false);
	finder->rows = rows;
	rows[finder->row_count++] = row;
	if (row != next)
		return (true);
	if ((last = array_room(finder->last, row, sizeof(*last))) == NULL)
		return (false);
	finder->last = last;
	last[row] = 0;
	return (true);
}

/* Steps from *caller to the callee. */
static bool
charge_call(struct finder *finder, uint32_t *caller, uint32_t callee,
    uint32_t group)
{
	struct item_key key = { .function = *caller,
		.is_call = true,
		.target = callee };

	*caller = callee;
	return (callee != NO_ITEM &&
	    charge(finder,
		(struct cost_key){ .item = add_item(finder, key,
				       (struct call_item){ .callee = callee }),
		    .group = group }));
}

static bool
charge_leaf(struct finder *finder, uint32_t function, const struct stack *stack)
{
	const struct frame *leaf =
	    &finder->profile->frames.all[stack_leaf(stack)];
	struct pmcimage_frame frames[PMCIMAGE_FRAMES_MAX];
	struct call_item site = { .vaddr = leaf->place.vaddr };
	int count = source_at(leaf, site.vaddr, frames);
	const struct pmcimage_frame *inner = &frames[count > 0 ? count - 1 : 0];

	if (count > 0)
		site.line = inner->position.line;
	if (count > 1 &&
	    !charge_call(finder, &function,
		add_function(finder,
		    (struct function_key){
			.frame = finder->calls->functions[function].frame,
			.inlined = inner->symbol,
			.file = inner->position.file },
		    inner->declaration.line),
		stack->group))
		return (false);
	return (count >= 0 &&
	    charge(finder,
		(struct cost_key){ .item = add_item(finder,
				       (struct item_key){ .function = function,
					   .is_call = false,
					   .target = site.vaddr },
				       site),
		    .group = stack->group }));
}

static uint32_t
function_of(struct finder *finder, uint32_t frame)
{
	const struct frame *first =
	    &finder->profile->frames.all[finder->first_frames[frame]];

	if (finder->numbers[frame] == CALLS_ROOT)
		finder->numbers[frame] = add_function(finder,
		    (struct function_key){ .frame = first }, 0);
	return (finder->numbers[frame]);
}

static bool
make_bill(struct finder *finder, const struct stack *stack, struct bill *bill)
{
	uint32_t function = CALLS_ROOT;
	bool ok = true;

	bill->first = finder->row_count;
	for (uint32_t i = stack_unbroken_from(stack, &finder->profile->frames);
	     ok && i < stack->depth; i++)
		ok = charge_call(finder, &function,
		    function_of(finder, stack->frames[i]), stack->group);
	ok = ok && charge_leaf(finder, function, stack);
	bill->count = finder->row_count - bill->first;
	return (ok);
}

static bool
visit(void *context, const struct stack *stack,
    const struct pmclog_record *sample)
{
	struct finder *finder = context;
	struct bill *bill = &finder->bills[stack - finder->profile->stacks.all];
	uint64_t number = ++finder->samples[stack->group];
	struct table *costs = &finder->calls->costs;

	(void)sample;
	if (bill->count == 0 && !make_bill(finder, stack, bill))
		return (false);
	for (uint32_t i = 0; i < bill->count; i++) {
		uint32_t row = finder->rows[bill->first + i];
		const struct cost_key *key = table_key(costs, row);
		struct call_item *item = &finder->calls->items[key->item];

		costs->rows[row].count++;
		item->calls += item->calls == 0 ||
		    number - finder->last[row] > 1;
		finder->last[row] = number;
	}
	return (true);
}

struct pmclog_error
calls_find(struct calls *calls, const struct profile *profile)
{
	struct finder finder = { .calls = calls,
		.profile = profile,
		.first_frames = frames_functions(&profile->frames),
		.numbers = array_new(profile->frames.count, sizeof(uint32_t)),
		.bills = array_new(profile->stacks.count, sizeof(struct bill)),
		.samples = array_new(profile->labels.row_count,
		    sizeof(uint64_t)) };
	struct pmclog_error error = memory_error();

	*calls = (struct calls){ 0 };
	if (finder.first_frames != NULL && finder.numbers != NULL &&
	    finder.bills != NULL && finder.samples != NULL &&
	    add_function(&finder, (struct function_key){ 0 }, 0) == CALLS_ROOT)
		error = profile_replay(profile, visit, &finder);
	table_release(&finder.functions);
	table_release(&finder.items);
	free(finder.first_frames);
	free(finder.numbers);
	free(finder.bills);
	free(finder.rows);
	free(finder.samples);
	free(finder.last);
	return (error);
}

uint64_t
calls_cost(const struct calls *calls, uint32_t item, uint32_t group)
{
	struct cost_key key = { .item = item, .group = group };

	return (table_count(&calls->costs, &key, sizeof(key)));
}

bool
calls_merge_groups(struct calls *calls, const uint32_t *targets)
{
	struct table merged = { 0 };
	bool ok = true;

	for (uint32_t row = 0; ok && row < calls->costs.row_count; row++) {
		const struct cost_key *old = table_key(&calls->costs, row);
		struct cost_key key = { .item = old->item,
			.group = targets[old->group] };

		ok = table_add(&merged, &key, sizeof(key),
			 calls->costs.rows[row].count) != TABLE_NO_ROW;
	}
	if (ok)
		table_swap(&calls->costs, &merged);
	table_release(&merged);
	return (ok);
}

static int
by_group(const void *left, const void *right)
{
	const struct cost_key *a = left, *b = right;

	return (a->group != b->group ? COMPARE(a->group, b->group) :
				       COMPARE(a->item, b->item));
}

struct cost_key *
calls_list_costs(const struct calls *calls)
{
	uint32_t count = calls->costs.row_count;
	struct cost_key *keys = array_new(count, sizeof(*keys));

	if (keys == NULL)
		return (NULL);
	for (uint32_t row = 0; row < count; row++)
		memcpy(&keys[row], table_key(&calls->costs, row),
		    sizeof(*keys));
	qsort(keys, count, sizeof(*keys), by_group);
	return (keys);
}

void
calls_release(struct calls *calls)
{
	free(calls->functions);
	free(calls->items);
	table_release(&calls->costs);
}
