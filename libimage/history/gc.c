/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The garbage collector of a history. It marks the entries from the newest to
 * the oldest. A process is needed at a moment if it lives on from there, with
 * no exec, to a record that is not old, to the present, or to the fork of a
 * needed child. Its records are kept unless later ones supersede them. An exit
 * or a map-out is then kept only if something that it ends is kept.
 */
#include "libimage/image/space.h"
#include "libpmclog/support/array.h"
#include "libpmclog/support/table.h"
#include "libpmclog/wire/note.h"

#include "history.h"

/* Per process, the limit on old map-outs that end no map-in. */
#define MAP_OUTS_KEPT 256

/* Limits on the old notes that are kept for records yet to come. */
#define BUILD_IDS_KEPT ((size_t)4 * NOTE_BUILD_ID_LIFE)
#define NOTES_KEPT ((size_t)1 << 18)

/* The state of an entry. */
struct gc_node {
	uint32_t process, parent; /* indexes into gc.processes */
	uint32_t subject, path;	  /* indexes into gc.subjects */
	struct gc_node *jail_source;
	bool is_old, is_kept;
	bool is_replaced; /* a fork whose child went to an earlier fork */
};

/* The state of a pid. */
struct gc_process {
	/* What its later records have shown. All zero means alive. */
	bool is_garbage;
	bool outlasts_exit; /* needed although it may have exited */
	bool has_exited, has_name;
	uint32_t era; /* a record supersedes only those of the same era */
	const struct pmcimage_space *unmapped; /* in it; bias: a node's index */
	const struct gc_node *earliest;
	struct gc_node *heir; /* the fork that alone makes it needed, or NULL */

	/* For the passes that follow. */
	struct gc_node *jail_source;
	size_t map_outs;
	bool has_kept_record;
};

/* The state of what a key names: a thread, a path, a mapping's start, etc. */
struct gc_subject {
	uint32_t seen_in; /* 1 + the era of its earliest entry so far, or 0 */
	enum {
		THREAD_ALIVE,
		THREAD_NEEDED,
		THREAD_GARBAGE
	} thread;
	bool has_kept_record;
};

struct gc {
	struct gc_options options;
	struct history_entry *entries;
	struct gc_node *nodes; /* one for each entry */
	size_t count;
	struct gc_process *processes;
	struct gc_subject *subjects;
	struct arena arena;
	size_t build_ids, notes;
};

static bool
is_about_thread(const struct history_entry *entry)
{
	return (entry->role >= ROLE_SAMPLE && entry->role <= ROLE_THREAD_EXIT);
}

static bool
has_path(const struct history_entry *entry)
{
	return (entry->role == ROLE_EXEC || entry->role == ROLE_MAP_IN);
}

/* Sets *index to the number that `table` gives to the other arguments. */
static bool
intern(struct table *table, enum history_role role, int32_t pid, uint64_t key,
    uint32_t *index)
{
	const uint64_t words[] = { (uint64_t)role << 32 | (uint32_t)pid, key };

	*index = table_add(table, words, sizeof(words), 0);
	return (*index != TABLE_NO_ROW);
}

static bool
link_node(struct table *pids, struct table *subjects,
    const struct history_entry *entry, struct gc_node *node)
{
	if (!intern(pids, ROLE_NONE, entry->pid, 0, &node->process))
		return (false);
	if (entry->role == ROLE_FORK)
		return (intern(pids, ROLE_NONE, (int32_t)entry->key, 0,
		    &node->parent));
	if (is_about_thread(entry))
		return (intern(subjects, ROLE_THREAD, 0, entry->key,
		    &node->subject));
	return (intern(subjects, entry->role, entry->pid, entry->key,
		    &node->subject) &&
	    (!has_path(entry) ||
		intern(subjects, ROLE_BUILD_ID, 0, entry->end_or_path,
		    &node->path)));
}

/* Allocates the state, and does every lookup that the passes will need. */
static bool
build_nodes(struct gc *gc, uint64_t arrivals)
{
	struct table pids = { 0 }, subjects = { 0 };
	bool ok = (gc->nodes = array_new(gc->count, sizeof(*gc->nodes))) !=
	    NULL;

	for (size_t i = 0; ok && i < gc->count; i++) {
		struct pmclog_moment moment = gc->entries[i].moment;

		gc->nodes[i].is_old = moment.time < gc->options.horizon &&
		    arrivals - moment.offset >= gc->options.recent;
		ok = link_node(&pids, &subjects, &gc->entries[i],
		    &gc->nodes[i]);
	}
	gc->processes = array_new(pids.row_count, sizeof(*gc->processes));
	gc->subjects = array_new(subjects.row_count, sizeof(*gc->subjects));
	table_release(&pids);
	table_release(&subjects);
	return (ok && gc->processes != NULL && gc->subjects != NULL);
}

/* Whether no later entry of `era` has the subject of `node`. */
static bool
is_latest(struct gc *gc, const struct gc_node *node, uint32_t era)
{
	struct gc_subject *subject = &gc->subjects[node->subject];
	bool was_seen = subject->seen_in == 1 + era;

	subject->seen_in = 1 + era;
	return (!was_seen);
}

static void
start_era(struct gc_process *process, bool is_needed)
{
	process->era++;
	process->unmapped = NULL;
	process->heir = NULL;
	process->is_garbage = !is_needed;
	process->has_name = false;
}

/* Rewrites only the record's last field, which is the child's pid. */
static void
set_child(struct history_entry *fork, int32_t pid, struct pmclog_format format)
{
	uint8_t bytes[32];
	size_t length = pmclog_encode(format,
	    &(struct pmclog_record){ .type = PMCLOG_TYPE_PROCFORK,
		.child = pid },
	    bytes, sizeof(bytes));
	size_t at = length - sizeof(pid);

	if (length > 0 && length <= fork->length)
		memcpy((uint8_t *)fork->bytes + at, bytes + at, length - at);
	fork->pid = pid;
}

/*
 * If each process forks the next and exits, the chain must not grow. So when a
 * child only passes on what it inherited, its fork creates the grandchild.
 */
static void
skip_generation(struct gc *gc, struct gc_node *fork, struct gc_node *heir)
{
	struct gc_process *grandchild = &gc->processes[heir->process];

	if (grandchild->earliest != heir || heir->process == fork->parent)
		return;
	heir->is_kept = false;
	heir->is_replaced = true;
	fork->process = heir->process;
	set_child(&gc->entries[fork - gc->nodes],
	    gc->entries[heir - gc->nodes].pid, gc->options.format);
	grandchild->earliest = fork;
}

static void
mark_fork(struct gc *gc, struct gc_node *fork, struct gc_process *child)
{
	struct gc_process *parent = &gc->processes[fork->parent];
	bool has_name = child->has_name &&
	    (parent->is_garbage || parent->has_name);
	bool has_one_heir = parent->is_garbage && fork->is_old;

	if (fork->is_old && child->heir != NULL &&
	    !gc->options.keeps_superseded)
		skip_generation(gc, fork, child->heir);
	start_era(child, !fork->is_old);
	parent->outlasts_exit = false;
	parent->earliest = fork;
	if (!fork->is_kept)
		return;
	start_era(parent, true);
	parent->has_name = has_name;
	parent->heir = has_one_heir ? fork : NULL;
}

/* For an old entry of a needed process: whether no later one supersedes it. */
static bool
is_current(struct gc *gc, size_t i, struct gc_process *process)
{
	const struct history_entry *entry = &gc->entries[i];
	const struct mapping *map_out;
	bool had_name = process->has_name;

	switch (entry->role) {
	case ROLE_NAME:
		process->has_name = true;
		return (!had_name);
	case ROLE_MAP_IN:
		/* A map-out that covers its start is dropped along with it. */
		map_out = space_find(process->unmapped, entry->key);
		if (map_out == NULL)
			return (is_latest(gc, &gc->nodes[i], process->era));
		gc->nodes[map_out->bias].is_kept = false;
		return (false);
	case ROLE_MAP_OUT:
		if (entry->key < entry->end_or_path)
			process->unmapped = space_map(&gc->arena,
			    process->unmapped,
			    (struct mapping){ .start = entry->key,
				.end = entry->end_or_path,
				.bias = i });
		return (true);
	case ROLE_ATTACH:
	case ROLE_PROCESS_NOTE:
		return (is_latest(gc, &gc->nodes[i], process->era));
	default:
		return (true);
	}
}

static void
mark_process_entry(struct gc *gc, size_t i)
{
	struct gc_node *node = &gc->nodes[i];
	struct gc_process *process = &gc->processes[node->process];
	enum history_role role = gc->entries[i].role;

	if (!node->is_old) {
		start_era(process, true);
		process->outlasts_exit = true;
	} else if (role == ROLE_EXIT && !process->outlasts_exit) {
		start_era(process, false);
		process->has_exited = true;
	}
	node->is_kept = !node->is_old || role == ROLE_EXIT ||
	    (!process->is_garbage &&
		(gc->options.keeps_superseded || is_current(gc, i, process)));
	/* As in a timeline, an exit before one of these is another's. */
	if (role == ROLE_FORK || role == ROLE_EXEC || role == ROLE_NAME ||
	    role == ROLE_MAP_IN)
		process->outlasts_exit = false;
	process->earliest = node;
	if (role == ROLE_FORK)
		mark_fork(gc, node, process);
	else if (role == ROLE_EXEC && node->is_old)
		start_era(process, false);
	else if (node->is_kept && role != ROLE_EXIT)
		process->heir = NULL;
}

static void
mark_thread_entry(struct gc *gc, struct gc_node *node, enum history_role role)
{
	struct gc_subject *subject = &gc->subjects[node->subject];
	bool is_needed = !node->is_old || subject->thread == THREAD_NEEDED;

	node->is_kept = is_needed || role != ROLE_THREAD ||
	    (subject->thread == THREAD_ALIVE &&
		!gc->processes[node->process].has_exited);
	if (role != ROLE_THREAD)
		subject->thread = is_needed ? THREAD_NEEDED : THREAD_GARBAGE;
	else if (node->is_old)
		subject->thread = THREAD_GARBAGE;
}

static void
mark_log_entry(struct gc *gc, struct gc_node *node, enum history_role role)
{
	struct gc_subject *subject = &gc->subjects[node->subject];

	node->is_kept = !node->is_old || gc->options.keeps_superseded;
	if (role == ROLE_BUILD_ID) {
		node->is_kept = node->is_kept || subject->has_kept_record ||
		    (gc->options.recent > 0 &&
			gc->build_ids++ < BUILD_IDS_KEPT);
		subject->has_kept_record = false;
	} else if (!node->is_kept && is_latest(gc, node, 0)) {
		node->is_kept = role == ROLE_COUNTER ||
		    gc->notes++ < NOTES_KEPT;
	}
}

static void
mark_entries(struct gc *gc)
{
	for (size_t i = gc->count; i-- > 0;) {
		const struct history_entry *entry = &gc->entries[i];
		struct gc_node *node = &gc->nodes[i];

		if (entry->role <= ROLE_SAMPLE)
			mark_process_entry(gc, i);
		if (is_about_thread(entry))
			mark_thread_entry(gc, node, entry->role);
		if (entry->role > ROLE_THREAD_EXIT)
			mark_log_entry(gc, node, entry->role);
		if (node->is_kept && has_path(entry))
			gc->subjects[node->path].has_kept_record = true;
	}
}

/*
 * A root directory survives an exec. So each kept entry also needs its jail
 * source: the record that showed its jail, or the fork that passed that on.
 */
static void
mark_jails(struct gc *gc)
{
	for (size_t i = 0; i < gc->count; i++) {
		const struct history_entry *entry = &gc->entries[i];
		struct gc_node *node = &gc->nodes[i];
		struct gc_node **source =
		    &gc->processes[node->process].jail_source;

		if (entry->role > ROLE_SAMPLE || node->is_replaced)
			continue;
		if (entry->role == ROLE_FORK) {
			node->jail_source =
			    gc->processes[node->parent].jail_source;
			*source = node->jail_source != NULL ? node : NULL;
		} else if (entry->role == ROLE_EXIT) {
			*source = NULL;
		} else {
			node->jail_source = *source;
			if (entry->shows_jail)
				*source = node;
		}
	}
	for (size_t i = gc->count; i-- > 0;)
		if (gc->nodes[i].is_kept && gc->nodes[i].jail_source != NULL)
			gc->nodes[i].jail_source->is_kept = true;
}

/* JIT compilers keep unmapping code that has no map-in. The newest stay. */
static void
limit_map_outs(struct gc *gc)
{
	for (size_t i = gc->count; i-- > 0;) {
		struct gc_node *node = &gc->nodes[i];

		if (gc->entries[i].role == ROLE_MAP_OUT && node->is_old &&
		    node->is_kept)
			node->is_kept =
			    ++gc->processes[node->process].map_outs <=
			    MAP_OUTS_KEPT;
	}
}

/* Unmarks an old exit or map-out that follows nothing kept. Goes forwards. */
static void
unmark_if_ends_nothing(struct gc *gc, struct gc_node *node,
    enum history_role role)
{
	bool *has_kept = role == ROLE_THREAD_EXIT ?
	    &gc->subjects[node->subject].has_kept_record :
	    &gc->processes[node->process].has_kept_record;

	if (!node->is_kept || role > ROLE_THREAD_EXIT || role == ROLE_SAMPLE)
		return;
	if (role == ROLE_EXIT || role == ROLE_THREAD_EXIT) {
		node->is_kept = *has_kept || !node->is_old;
		*has_kept = false;
	} else if (role == ROLE_MAP_OUT && !gc->options.keeps_superseded) {
		node->is_kept = *has_kept || !node->is_old;
	} else {
		*has_kept = true;
	}
	if (role == ROLE_THREAD)
		gc->subjects[node->subject].has_kept_record = true;
	if (role == ROLE_FORK)
		gc->processes[node->parent].has_kept_record = true;
}

static void
sweep(struct gc *gc, struct history *history)
{
	history->count = 0;
	for (size_t i = 0; i < gc->count; i++) {
		unmark_if_ends_nothing(gc, &gc->nodes[i], gc->entries[i].role);
		if (gc->nodes[i].is_kept && gc->entries[i].bytes != NULL)
			history->entries[history->count++] = gc->entries[i];
		else
			free(gc->entries[i].bytes);
	}
	history->survivors = history->count;
}

/* A sample goes after the records of the same moment, which it may need. */
static int
by_moment(const void *left, const void *right)
{
	const struct history_entry *a = left, *b = right;
	int order = pmclog_moment_compare(a->moment, b->moment, false);

	return (order != 0 ? order :
			     COMPARE(a->bytes == NULL, b->bytes == NULL));
}

bool
history_collect(struct history *history, struct gc_options options)
{
	struct gc gc = { .options = options,
		.entries = history->entries,
		.count = history->count,
		.arena.in_place = true };
	bool ok;

	if (gc.count > 0)
		qsort(gc.entries, gc.count, sizeof(*gc.entries), by_moment);
	if ((ok = build_nodes(&gc, history->arrivals)))
		mark_entries(&gc);
	if ((ok = ok && !gc.arena.out_of_memory)) {
		mark_jails(&gc);
		if (!options.keeps_superseded)
			limit_map_outs(&gc);
		sweep(&gc, history);
	}
	arena_release(&gc.arena);
	free(gc.nodes);
	free(gc.processes);
	free(gc.subjects);
	return (ok);
}
