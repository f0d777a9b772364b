/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Turns the workers' raw stacks into sorted stacks of frames. A path is a list
 * of frames. With labels, many stacks have one path, which is stored and sorted
 * once. Without, the few groups are simply part of their paths.
 */
#include "libpmclog/support/error.h"
#include "libpmclog/support/threads/parallel_count.h"
#include "libpmclog/support/threads/thread_pool.h"

#include "libimage/profile/counting/count.h"

/* A batch ends when half of this is used, so the next path always fits. */
#define PATH_WORDS (2 * (1 + STACK_DEPTH_MAX))
#define PATHS_AT_ONCE 256

enum sort_key {
	KEY_PATH,
	KEY_CPU,
	KEY_LABELS, /* without the CPU at first, and then a group */
	KEYS
};

struct labelled_stack {
	uint32_t keys[KEYS];
	uint64_t count;
};

struct builder {
	struct profile *profile;
	struct counts *counts;
	struct merger paths;

	/* With a label mask. */
	struct table labels; /* of all workers, sorted */
	struct labelled_stack *stacks;
	size_t *firsts; /* of each worker's stacks, and then their number */
};

/* What tells the paths of one worker apart. */
struct path {
	uint32_t group, callers, leaf_list;
	uint32_t row; /* among those of all workers */
	uint64_t count;
};

struct paths {
	struct numbering keys;
	struct path *all;
	size_t count;
};

static struct numbering_key
key_of(const struct path *path)
{
	return ((struct numbering_key){ .narrow = path->group,
	    .wide = (uint64_t)path->callers << 32 | path->leaf_list });
}

/* Returns its number, or TABLE_NO_ROW if out of memory. */
static uint32_t
add_path(struct paths *paths, const struct path *path)
{
	uint32_t number = numbering_add(&paths->keys, key_of(path));

	if (number < paths->count)
		paths->all[number].count += path->count;
	else if (number == TABLE_NO_ROW ||
	    !ARRAY_ADD(paths->all, paths->count, path))
		return (TABLE_NO_ROW);
	return (number);
}

/* Also lists the worker's stacks in `labelled`, unless that is NULL. */
static bool
list_paths(struct paths *paths, const struct worker_counts *worker,
    struct labelled_stack *labelled)
{
	size_t count = raw_stacks_count(&worker->raw);
	struct counted_stack stacks[TABLE_BATCH];
	struct path batch[TABLE_BATCH];

	for (size_t first = 0, some; first < count; first += some) {
		some = MIN(count - first, TABLE_BATCH);
		for (size_t i = 0; i < some; i++) {
			const struct raw_stack *key = &stacks[i].key;

			stacks[i] = raw_stacks_at(&worker->raw, first + i);
			batch[i] = (struct path){ .callers = key->callers,
				.group = labelled == NULL ? key->group : 0,
				.leaf_list = worker->merged_rows[key->leaf],
				.count = stacks[i].count };
			numbering_prefetch(&paths->keys, key_of(&batch[i]));
		}
		for (size_t i = 0; i < some; i++) {
			uint32_t number = add_path(paths, &batch[i]);

			if (number == TABLE_NO_ROW)
				return (false);
			if (labelled != NULL)
				labelled[first + i] = (struct labelled_stack){
					.keys = { [KEY_PATH] = number,
					    [KEY_CPU] = stacks[i].key.cpu,
					    [KEY_LABELS] =
						stacks[i].key.group },
					.count = stacks[i].count
				};
		}
	}
	return (true);
}

/* Writes a key of struct stacks at `end`, and returns its end. */
static uint32_t *
put_path(uint32_t *end, const struct path *key,
    const struct worker_counts *worker, const uint32_t *lists)
{
	const struct table *all = &worker->raw.callers;
	const uint32_t *callers = table_key(all, key->callers);
	size_t count = all->rows[key->callers].size / sizeof(*callers);

	*end++ = key->group;
	for (size_t i = 0; i < count; i++)
		end = frame_list_copy(end,
		    lists + worker->merged_rows[callers[i]]);
	return (frame_list_copy(end, lists + key->leaf_list));
}

/*
 * The numbers of the paths, with those of equal callers together, which spares
 * most waits for memory. Returns an array to free, or NULL.
 */
static uint32_t *
paths_by_callers(const struct paths *paths, uint32_t callers)
{
	uint32_t *starts = array_new(callers + 1, sizeof(*starts));
	uint32_t *order = starts == NULL ?
	    NULL :
	    array_new(paths->count, sizeof(*order));

	for (size_t i = 0; order != NULL && i < paths->count; i++)
		starts[1 + paths->all[i].callers]++;
	for (uint32_t i = 1; order != NULL && i < callers; i++)
		starts[i] += starts[i - 1];
	for (size_t i = 0; order != NULL && i < paths->count; i++)
		order[starts[paths->all[i].callers]++] = i;
	free(starts);
	return (order);
}

/* Sets the row of each of a worker's paths. */
static bool
merge_paths(struct builder *builder, struct paths *paths,
    const struct worker_counts *worker)
{
	const uint32_t *lists = builder->profile->resolver.frames.lists;
	uint32_t *words = reallocarray(NULL, PATH_WORDS, sizeof(*words));
	struct table_entry entries[PATHS_AT_ONCE];
	uint32_t *order = paths_by_callers(paths,
	    worker->raw.callers.row_count);
	bool ok = words != NULL && order != NULL;

	for (uint32_t first = 0, some; ok && first < paths->count;
	     first += some) {
		uint32_t *end = words, *start;

		for (some = 0;
		     some < PATHS_AT_ONCE && first + some < paths->count &&
		     end <= words + PATH_WORDS / 2;
		     some++) {
			end = put_path(start = end,
			    &paths->all[order[first + some]], worker, lists);
			entries[some] = (struct table_entry){
				.key = start,
				.size = (end - start) * sizeof(*end),
				.count = paths->all[order[first + some]].count
			};
		}
		ok = merger_add_all(&builder->paths, entries, some);
		for (uint32_t i = 0; i < some; i++)
			paths->all[order[first + i]].row = entries[i].row;
	}
	free(words);
	free(order);
	return (ok);
}

static bool
name_worker(void *context, size_t index)
{
	struct builder *builder = context;
	const uint32_t *list_of = builder->profile->resolver.frames.list_of;
	struct worker_counts *worker = &builder->counts->workers[index];
	struct table *labels = &worker->labels;
	struct paths paths = { .all = NULL };
	struct labelled_stack *stacks = builder->stacks == NULL ?
	    NULL :
	    builder->stacks + builder->firsts[index];
	size_t count = stacks == NULL ? 0 : raw_stacks_count(&worker->raw);
	bool ok;

	for (uint32_t i = 0; i < worker->place_count; i++)
		worker->merged_rows[i] = list_of[worker->merged_rows[i]];
	for (uint32_t i = 0; i < labels->row_count; i++)
		labels->rows[i].count = labels_find(&builder->labels,
		    labels_at(labels, i));
	ok = list_paths(&paths, worker, stacks);
	numbering_release(&paths.keys);
	raw_stacks_forget_counts(&worker->raw);
	ok = ok && merge_paths(builder, &paths, worker);
	for (size_t i = 0; ok && i < count; i++) {
		uint32_t *keys = stacks[i].keys;

		keys[KEY_PATH] = paths.all[keys[KEY_PATH]].row;
		keys[KEY_LABELS] = labels->rows[keys[KEY_LABELS]].count;
	}
	free(paths.all);
	raw_stacks_release(&worker->raw);
	return (ok);
}

static bool
prepare_labels(struct builder *builder)
{
	const struct counts *counts = builder->counts;
	size_t workers = counts->worker_count;
	size_t *firsts = array_new(workers + 1, sizeof(*firsts));
	bool ok = (builder->firsts = firsts) != NULL;
	struct table all = { 0 };

	for (size_t i = 0; ok && i < workers; i++) {
		ok = table_merge(&all, &counts->workers[i].labels, NULL);
		firsts[i + 1] = firsts[i] +
		    raw_stacks_count(&counts->workers[i].raw);
	}
	ok = ok && labels_add_in_order(&builder->labels, &all) &&
	    (builder->stacks = host_resize_table(NULL, firsts[workers] + 1,
		 sizeof(*builder->stacks))) != NULL;
	table_release(&all);
	return (ok);
}

struct sorting {
	struct labelled_stack *all, *spare;
	size_t count;
};

/*
 * A counting sort, which keeps the order of equal keys. They are below `end`.
 */
static bool
sort_by(struct sorting *sorting, enum sort_key key, size_t end)
{
	struct labelled_stack *from = sorting->all, *to = sorting->spare;
	size_t *starts = array_new(end + 1, sizeof(*starts));

	if (starts == NULL)
		return (false);
	for (size_t i = 0; i < sorting->count; i++)
		starts[1 + from[i].keys[key]]++;
	for (size_t i = 1; i < end; i++)
		starts[i] += starts[i - 1];
	for (size_t i = 0; i < sorting->count; i++)
		to[starts[from[i].keys[key]]++] = from[i];
	sorting->all = to;
	sorting->spare = from;
	free(starts);
	return (true);
}

/*
 * Gives the sorted stacks their groups, which it adds to the profile. That has
 * the counters' labels already, so the groups may be out of order.
 */
static bool
add_groups(struct builder *builder, const struct sorting *sorting)
{
	uint32_t group = TABLE_NO_ROW, last[KEYS] = { 0 };

	for (size_t i = 0; i < sorting->count; i++) {
		uint32_t *keys = sorting->all[i].keys;

		if (i == 0 || keys[KEY_LABELS] != last[KEY_LABELS] ||
		    keys[KEY_CPU] != last[KEY_CPU]) {
			const struct labels *shared =
			    labels_at(&builder->labels, keys[KEY_LABELS]);
			struct labels labels;

			memcpy(&labels, shared, labels_size(shared));
			labels.cpu = keys[KEY_CPU];
			if ((group = labels_add(&builder->profile->labels,
				 &labels)) == TABLE_NO_ROW)
				return (false);
			memcpy(last, keys, sizeof(last));
		}
		keys[KEY_LABELS] = group;
	}
	return (true);
}

/* Replaces the row of each stack's path by its rank. */
static bool
rank_paths(const struct sorting *sorting, const struct stacks *paths)
{
	uint32_t *ranks = array_new(paths->count, sizeof(*ranks));

	if (ranks == NULL)
		return (false);
	for (size_t i = 0; i < paths->count; i++)
		ranks[paths->all[i].count] = i;
	for (size_t i = 0; i < sorting->count; i++)
		sorting->all[i].keys[KEY_PATH] =
		    ranks[sorting->all[i].keys[KEY_PATH]];
	free(ranks);
	return (true);
}

/* Replaces the list of paths by that of the stacks, and sums equal ones. */
static bool
list_stacks(struct stacks *stacks, const struct sorting *sorting)
{
	struct stack *all = host_resize_table(NULL, sorting->count + 1,
	    sizeof(*all));
	size_t count = 0;

	if (all == NULL)
		return (false);
	for (size_t i = 0; i < sorting->count; i++) {
		const struct labelled_stack *next = &sorting->all[i];
		struct stack stack = stacks->all[next->keys[KEY_PATH]];

		stack.group = next->keys[KEY_LABELS];
		stack.count = next->count;
		if (count > 0 && all[count - 1].frames == stack.frames &&
		    all[count - 1].group == stack.group)
			all[count - 1].count += stack.count;
		else
			all[count++] = stack;
	}
	free(stacks->all);
	stacks->all = all;
	stacks->count = count;
	return (true);
}

/*
 * The profile's stacks are the sorted paths so far, with their rows as counts.
 */
static bool
add_labels(struct builder *builder)
{
	struct profile *profile = builder->profile;
	size_t count = builder->firsts[builder->counts->worker_count];
	struct sorting sorting = { .all = builder->stacks,
		.spare = host_resize_table(NULL, count + 1,
		    sizeof(struct labelled_stack)),
		.count = count };
	const struct profile_options *options = &profile->resolver.options;
	size_t paths = profile->stacks.count;
	bool ok = sorting.spare != NULL &&
	    rank_paths(&sorting, &profile->stacks) &&
	    (options->groups_last || sort_by(&sorting, KEY_PATH, paths)) &&
	    ((options->label_mask & BY_CPU) == 0 ||
		sort_by(&sorting, KEY_CPU, UINT16_MAX + 1)) &&
	    sort_by(&sorting, KEY_LABELS, builder->labels.row_count) &&
	    add_groups(builder, &sorting) &&
	    (options->groups_last ?
		    sort_by(&sorting, KEY_PATH, paths) :
		    sort_by(&sorting, KEY_LABELS, profile->labels.row_count));

	free(sorting.spare);
	builder->stacks = sorting.all;
	return (ok && list_stacks(&profile->stacks, &sorting));
}

static bool
sort_stacks(struct builder *builder)
{
	struct stacks *stacks = &builder->profile->stacks;
	bool has_labels = builder->stacks != NULL;

	for (uint32_t row = 0; has_labels && row < stacks->table.row_count;
	     row++)
		stacks->table.rows[row].count = row;
	if (!stacks_sort(stacks, builder->counts->worker_count))
		return (false);
	table_keep_only_keys(&stacks->table);
	return (!has_labels || add_labels(builder));
}

struct pmclog_error
counts_make_stacks(struct counts *counts, struct profile *profile)
{
	size_t workers = counts->worker_count;
	struct builder builder = { .profile = profile,
		.counts = counts,
		.paths = merger_start(workers, STACKS_OR_ADDRESSES) };
	bool ok = (profile->resolver.options.label_mask == 0 ||
		      prepare_labels(&builder)) &&
	    parallel_for(workers, workers, name_worker, &builder);
	struct pmclog_error error = merger_finish(&builder.paths,
	    &profile->stacks.table, memory_error_unless(ok));

	if (!is_error(error))
		error = memory_error_unless(sort_stacks(&builder));
	if (!is_error(error) && profile->stacks.count > DISTINCT_MAX)
		error = too_many(STACKS_OR_ADDRESSES);
	table_release(&builder.labels);
	free(builder.stacks);
	free(builder.firsts);
	return (error);
}
