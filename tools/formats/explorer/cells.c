/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Replays each log into cells, and makes slices longer if there are too many.
 */
#include "libimage/analysis/replay.h"
#include "libpmclog/support/bounds.h"
#include "libpmclog/support/error.h"

#include "cells.h"

#define SLICES_MAX 40000

/* A page goes through this many cells in a few hundredths of a second. */
#define CELLS_MAX 2000000

/* With fewer slices than this, longer ones would save few cells. */
#define SLICES_MIN 400

#define NANOSECONDS 1000000000

struct cell_counter {
	struct cells *cells;
	const struct report *report;
	struct table counts; /* struct cell_key -> samples */
	struct pmclog_error error;

	/* Of the profile that is replayed. */
	const struct profile *profile;
	const uint32_t *functions;   /* of each frame */
	uint32_t *sites;	     /* of each frame */
	const struct place **places; /* of each frame */
	uint32_t *nodes; /* of each stack; 0 if it is filtered out */
	struct task_names names;
};

/* Steps are 1, 5, 10, 50 and so on, so that each divides all longer ones. */
static uint32_t
factor_to_next(uint64_t step)
{
	while (step % 10 == 0)
		step /= 10;
	return (step == 1 ? 5 : 2);
}

/* No slice is shorter than a clock can tell. */
static double
shortest_step(const struct pmclog_file *log)
{
	const struct pmclog_part *part;
	double step = 1;

	for (size_t i = 0; (part = pmclog_file_part(log, i)) != NULL; i++) {
		if (part->in_file_order)
			step = MAX(step, NANOSECONDS);
		else if (part->tsc_freq != 0)
			step = MAX(step, NANOSECONDS / (double)part->tsc_freq);
	}
	return (step);
}

static void
choose_slices(struct cells *cells, const struct report *report)
{
	double from = report->sides->extent.from, to = 0, least = 1;

	for (size_t i = 0; i < report->replayable_count; i++) {
		const struct profile *profile = &report->replayable[i];

		from = MIN(from, profile->extent.from);
		to = MAX(to, profile->extent.to);
		least = MAX(least,
		    shortest_step(profile->resolver.options.log));
	}
	from *= NANOSECONDS;
	to *= NANOSECONDS;
	least = MAX(least, MAX((to - from) / SLICES_MAX, to / INT32_MAX));
	for (cells->step = 1;
	     (double)cells->step < least && cells->step < UINT64_MAX / 5;)
		cells->step *= factor_to_next(cells->step);
	cells->first = (uint32_t)MIN((from + 0.5) / (double)cells->step,
	    INT32_MAX);
	cells->last = (uint32_t)MIN(MAX(to - 0.5, 0) / (double)cells->step,
	    (double)cells->first + SLICES_MAX);
	cells->last = MAX(cells->last, cells->first);
}

static bool
lengthen_slices(struct cell_counter *counter)
{
	struct cells *cells = counter->cells;
	uint32_t factor = factor_to_next(cells->step);
	struct table longer = { 0 };
	bool ok = true;

	for (uint32_t i = 0; ok && i < counter->counts.row_count; i++) {
		struct cell_key key = *(const struct cell_key *)
					  table_key(&counter->counts, i);

		key.slice /= factor;
		ok = table_add(&longer, &key, sizeof(key),
			 counter->counts.rows[i].count) != TABLE_NO_ROW;
	}
	table_swap(&counter->counts, &longer);
	table_release(&longer);
	cells->step *= factor;
	cells->first /= factor;
	cells->last /= factor;
	return (ok);
}

static uint32_t
task_of(struct cell_counter *counter, const struct stack *stack,
    const struct pmclog_record *sample)
{
	const struct task_names *names = &counter->names;
	const struct labels *labels = labels_at(&counter->profile->labels,
	    stack->group);
	struct cell_task task = { .rate = labels->rate,
		.pid = sample->pid,
		.tid = sample->tid,
		.series = labels->series,
		.is_user = (sample->flags & PMCLOG_SAMPLE_USER) != 0,
		.is_idle = labels->is_idle };

	memcpy(task.process, name_text(names, name_of_process(names, sample)),
	    sizeof(task.process));
	memcpy(task.thread, name_text(names, name_of_thread(names, sample)),
	    sizeof(task.thread));
	return (table_add(&counter->cells->tasks, &task, sizeof(task), 0));
}

/* A sample with a wild stamp counts in the last slice. */
static bool
visit(void *context, const struct stack *stack,
    const struct pmclog_record *sample)
{
	struct cell_counter *counter = context;
	const struct profile *profile = counter->profile;
	struct cells *cells = counter->cells;
	struct cell_key key = { .cpu = sample->cpu,
		.node = counter->nodes[stack - profile->stacks.all] };

	if (key.node == 0)
		return (true);
	key.slice = slice_of(pmclog_file_part(profile->resolver.options.log,
				 sample->part),
	    cells->step, sample->time);
	key.slice = MAX(cells->first, MIN(key.slice, cells->last));
	if ((key.task = task_of(counter, stack, sample)) == TABLE_NO_ROW ||
	    table_add(&counter->counts, &key, sizeof(key), 1) == TABLE_NO_ROW)
		return (false);
	if (counter->counts.row_count > DISTINCT_MAX)
		counter->error = too_many("distinct samples for a page");
	return (!is_error(counter->error) &&
	    (counter->counts.row_count <= CELLS_MAX ||
		cells->last - cells->first < SLICES_MIN ||
		lengthen_slices(counter)));
}

/* `place` is some code of `frame`. Returns TABLE_NO_ROW if out of memory. */
static uint32_t
add_site(struct cell_counter *counter, uint32_t frame,
    const struct place *place)
{
	struct cells *cells = counter->cells;
	const struct frame *own = &counter->profile->frames.all[frame];
	struct cell_site site = { .function = counter->functions[frame],
		.line = own->function.position.line };
	size_t count = cells->files.row_count;
	struct cell_file file = { .image = own->image };

	if (own->function.position.file != NULL) {
		struct pmcimage_place code = { .image = place->image,
			.vaddr = place->vaddr };

		if ((file.path = strtab_add(&cells->paths,
			 own->function.position.file)) == TABLE_NO_ROW ||
		    (site.file = table_add(&cells->files, &file, sizeof(file),
			 0)) == TABLE_NO_ROW ||
		    (site.file++ == count &&
			!ARRAY_ADD(cells->places, count, &code)))
			return (TABLE_NO_ROW);
	}
	return (table_add(&cells->sites, &site, sizeof(site), 0));
}

/* Frame -> its lowest place, which does not depend on the threads. */
static void
find_places(const struct resolver *resolver, const struct place **places)
{
	for (uint32_t row = 0; row < resolver->places.count; row++) {
		const struct place *place = &resolver->places.all[row];
		const uint32_t *list = resolver->frames.lists +
		    resolver->frames.list_of[row];

		for (uint32_t i = 1; i <= list[0]; i++)
			if (places[list[i]] == NULL ||
			    place->vaddr < places[list[i]]->vaddr)
				places[list[i]] = place;
	}
}

/* For a struct stack_maker. So only frames that pass the filters get a site. */
static uint32_t
add_node(void *context, uint32_t parent, const struct frame *frame)
{
	struct cell_counter *counter = context;
	uint32_t index = frame - counter->profile->frames.all;
	struct cell_node node = { .parent = parent == NO_STACK ? 0 :
								 1 + parent };

	if (counter->sites[index] == TABLE_NO_ROW)
		counter->sites[index] = add_site(counter, index,
		    counter->places[index]);
	if ((node.site = counter->sites[index]) == TABLE_NO_ROW)
		return (TABLE_NO_ROW);
	return (table_add(&counter->cells->nodes, &node, sizeof(node), 0));
}

static bool
add_stacks(struct cell_counter *counter)
{
	const struct profile *profile = counter->profile;
	size_t count = profile->frames.count;

	counter->nodes = NULL;
	counter->places = array_new(count, sizeof(struct place *));
	counter->sites = array_new(count, sizeof(uint32_t));
	if (counter->places != NULL && counter->sites != NULL) {
		find_places(&profile->resolver, counter->places);
		for (size_t i = 0; i < count; i++)
			counter->sites[i] = TABLE_NO_ROW;
		counter->nodes = stacks_make(profile,
		    &counter->report->options->filter,
		    (struct stack_maker){ .extend = add_node,
			.context = counter });
	}
	for (size_t i = 0; counter->nodes != NULL && i < profile->stacks.count;
	     i++)
		counter->nodes[i] = counter->nodes[i] == NO_STACK ?
		    0 :
		    1 + counter->nodes[i];
	free(counter->sites);
	free(counter->places);
	return (counter->nodes != NULL);
}

static struct pmclog_error
replay(struct cell_counter *counter, const struct profile *profile)
{
	struct pmclog_error error = memory_error();

	counter->profile = profile;
	counter->names = (struct task_names){ 0 };
	if (add_stacks(counter) &&
	    task_names_build(&counter->names, profile->resolver.options.log))
		error = profile_replay(profile, visit, counter);
	task_names_release(&counter->names);
	free(counter->nodes);
	counter->functions += profile->frames.count;
	return (is_error(counter->error) ? counter->error : error);
}

/* Returns the function of each frame of each profile, to free; or NULL. */
static uint32_t *
find_functions(struct frames *functions, const struct report *report)
{
	struct frames all = { 0 }, plain = { 0 };
	uint32_t *numbers = NULL;
	bool ok = true;

	for (size_t i = 0; i < report->replayable_count; i++) {
		const struct frames *own = &report->replayable[i].frames;

		for (size_t j = 0; ok && j < own->count; j++)
			ok = ARRAY_ADD(all.all, all.count, &own->all[j]);
	}
	if (!ok || !frames_without_lines(&plain, &all) ||
	    !frames_join(functions, &numbers, &plain, &(struct frames){ 0 })) {
		free(numbers);
		numbers = NULL;
	}
	frames_release(&plain);
	free(all.all);
	return (numbers);
}

static int
by_key(const void *left, const void *right)
{
	const struct cell_key *a = left, *b = right;

	if (a->slice != b->slice)
		return (COMPARE(a->slice, b->slice));
	if (a->task != b->task)
		return (COMPARE(a->task, b->task));
	return (a->cpu != b->cpu ? COMPARE(a->cpu, b->cpu) :
				   COMPARE(a->node, b->node));
}

static bool
list_cells(struct cells *cells, struct table *counts)
{
	if ((cells->all = array_new(counts->row_count, sizeof(*cells->all))) ==
	    NULL)
		return (false);
	for (uint32_t i = 0; i < counts->row_count; i++)
		cells->all[cells->count++] = (struct cell){
			.key = *(const struct cell_key *)table_key(counts, i),
			.samples = counts->rows[i].count
		};
	table_release(counts);
	qsort(cells->all, cells->count, sizeof(*cells->all), by_key);
	return (true);
}

struct pmclog_error
cells_count(struct cells *cells, const struct report *report, size_t *failed)
{
	struct cell_counter counter = { .cells = cells, .report = report };
	struct pmclog_error error;
	uint32_t *functions;

	*cells = (struct cells){ 0 };
	*failed = 0;
	counter.functions = functions = find_functions(&cells->functions,
	    report);
	error = memory_error_unless(functions != NULL);
	choose_slices(cells, report);
	for (size_t i = 0; !is_error(error) && i < report->replayable_count;
	     i++)
		error = replay(&counter, &report->replayable[ *failed = i]);
	if (!is_error(error) && !list_cells(cells, &counter.counts))
		error = memory_error();
	table_release(&counter.counts);
	free(functions);
	return (error);
}

void
cells_release(struct cells *cells)
{
	frames_release(&cells->functions);
	table_release(&cells->paths);
	table_release(&cells->files);
	table_release(&cells->sites);
	table_release(&cells->nodes);
	table_release(&cells->tasks);
	free(cells->places);
	free(cells->all);
}
