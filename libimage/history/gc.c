/*
 * Goes through a history backwards. A process is needed at a moment if it lives
 * on from there, with no exec, to a record that is not old, to the present, or
 * to the fork of a needed child. Its records are kept unless later ones hide
 * them. What ends a thing is then kept only where that thing is.
 */
#include "libimage/image/space.h"
#include "libpmclog/support/array.h"
#include "libpmclog/support/table.h"
#include "libpmclog/wire/note.h"

#include "gc.h"

/* Of a process's old map-outs that end no map-in, the newest stay. */
#define MAP_OUTS_KEPT 256

/* Old notes that may serve records yet to come. */
#define BUILD_IDS_KEPT ((size_t)4 * NOTE_BUILD_ID_LIFE)
#define NOTES_KEPT ((size_t)1 << 18)

/* What the later records have shown of a pid. All zero is alive. */
struct future {
	bool is_needless;
	bool outlasts_exit; /* it is needed although it may have exited */
	bool has_exited;    /* and its threads with it */
	bool has_name;
	uint32_t era; /* a record hides earlier ones only within one */
	const struct pmcimage_space *gone; /* in this era; a bias is an index */
	const struct entry *last;	   /* its earliest record so far */
	struct entry *heir; /* the fork for which alone it is needed, or NULL */
};

enum thread_fate {
	THREAD_ALIVE,
	THREAD_NEEDED,
	THREAD_NEEDLESS
};

struct sweep {
	struct entry *all;
	bool is_last;
	struct table pids; /* each a row of futures */
	struct future *futures;
	struct table marks;
	struct arena arena;
	size_t build_ids, notes;
	bool failed;
	uint64_t spare; /* stands for any mark after a failure */
};

struct mark {
	uint64_t role, key;
	int32_t pid;
	uint32_t era;
};

/* The value of a mark, at first 0. It lasts until the next call. */
static uint64_t *
value_of(struct sweep *sweep, struct mark mark)
{
	uint32_t row = table_add(&sweep->marks, &mark, sizeof(mark), 0);

	sweep->failed |= row == TABLE_NO_ROW;
	return (row == TABLE_NO_ROW ? &sweep->spare :
				      &sweep->marks.rows[row].count);
}

static uint64_t
exchange(struct sweep *sweep, struct mark mark, uint64_t value)
{
	uint64_t *at = value_of(sweep, mark), old = *at;

	*at = value;
	return (old);
}

/* Whether no later entry was like it. */
static bool
is_latest(struct sweep *sweep, const struct entry *entry, uint32_t era)
{
	return (!exchange(sweep,
	    (struct mark){ .role = entry->role,
		.key = entry->key,
		.pid = entry->pid,
		.era = era },
	    true));
}

/* There is room for all, and they do not move. */
static struct future *
future_of(struct sweep *sweep, int32_t pid)
{
	uint32_t row = table_add(&sweep->pids, &pid, sizeof(pid), 0);

	sweep->failed |= row == TABLE_NO_ROW;
	return (&sweep->futures[row == TABLE_NO_ROW ? 0 : row]);
}

static void
start_era(struct future *future, bool is_needed)
{
	future->era++;
	future->gone = NULL;
	future->heir = NULL;
	future->is_needless = !is_needed;
	future->has_name = false;
}

/*
 * Where each process forks the next and exits, no chain is to remain. So if a
 * child only hands on what it got, its heir takes its place.
 */
static void
skip_generation(struct sweep *sweep, struct entry *fork, struct entry *heir)
{
	struct future *future = future_of(sweep, heir->pid);

	if (future->last != heir || (uint32_t)heir->pid == fork->key)
		return;
	heir->is_kept = false;
	heir->is_replaced = true;
	fork->pid = heir->pid;
	fork->is_changed = true;
	future->last = fork;
}

static void
take_fork(struct sweep *sweep, struct entry *fork, struct future *child)
{
	struct future *parent = future_of(sweep, (int32_t)fork->key);
	bool has_name = child->has_name &&
	    (parent->is_needless || parent->has_name);
	bool has_one_heir = parent->is_needless && fork->is_old;

	if (fork->is_old && child->heir != NULL)
		skip_generation(sweep, fork, child->heir);
	start_era(child, !fork->is_old);
	parent->outlasts_exit = false;
	parent->last = fork;
	if (!fork->is_kept)
		return;
	start_era(parent, true);
	parent->has_name = has_name;
	parent->heir = has_one_heir ? fork : NULL;
}

/* A map-out goes with the mapping whose start it takes away. */
static bool
is_mapped(struct sweep *sweep, const struct entry *map_in,
    const struct future *future)
{
	const struct mapping *gone = space_find(future->gone, map_in->key);

	if (gone != NULL)
		sweep->all[gone->bias].is_kept = false;
	return (gone == NULL && is_latest(sweep, map_in, future->era));
}

/* Of a needed process, whether an old record is. */
static bool
is_visible(struct sweep *sweep, struct entry *entry, struct future *future)
{
	bool had_name = future->has_name;

	switch (entry->role) {
	case ROLE_NAME:
		future->has_name = true;
		return (!had_name);
	case ROLE_MAP_IN:
		return (is_mapped(sweep, entry, future));
	case ROLE_MAP_OUT:
		if (entry->key < entry->end_or_path)
			future->gone = space_map(&sweep->arena, future->gone,
			    (struct mapping){ .start = entry->key,
				.end = entry->end_or_path,
				.bias = entry - sweep->all });
		return (true);
	case ROLE_ATTACH:
	case ROLE_PROCESS_NOTE:
		return (is_latest(sweep, entry, future->era));
	default:
		return (true);
	}
}

/* As in a timeline, these show that an earlier exit was another process's. */
static bool
shows_life(const struct entry *entry)
{
	return (entry->role == ROLE_FORK || entry->role == ROLE_EXEC ||
	    entry->role == ROLE_NAME || entry->role == ROLE_MAP_IN);
}

static void
take_of_process(struct sweep *sweep, struct entry *entry)
{
	struct future *future = future_of(sweep, entry->pid);

	if (!entry->is_old) {
		start_era(future, true);
		future->outlasts_exit = true;
	} else if (entry->role == ROLE_EXIT && !future->outlasts_exit) {
		start_era(future, false);
		future->has_exited = true;
	}
	entry->is_kept = !entry->is_old || entry->role == ROLE_EXIT ||
	    (!future->is_needless && is_visible(sweep, entry, future));
	future->outlasts_exit &= !shows_life(entry);
	future->last = entry;
	if (entry->role == ROLE_FORK)
		take_fork(sweep, entry, future);
	else if (entry->role == ROLE_EXEC && entry->is_old)
		start_era(future, false);
	else if (entry->is_kept && entry->role != ROLE_EXIT)
		future->heir = NULL;
}

static void
take_of_thread(struct sweep *sweep, struct entry *entry)
{
	uint64_t *fate = value_of(sweep,
	    (struct mark){ .role = ROLE_THREAD, .key = entry->key });

	entry->is_kept = true;
	if (entry->role != ROLE_THREAD) {
		*fate = !entry->is_old || *fate == THREAD_NEEDED ?
		    THREAD_NEEDED :
		    THREAD_NEEDLESS;
	} else if (entry->is_old) {
		entry->is_kept = *fate == THREAD_NEEDED ||
		    (*fate == THREAD_ALIVE &&
			!future_of(sweep, entry->pid)->has_exited);
		*fate = THREAD_NEEDLESS;
	}
}

static void
take_of_log(struct sweep *sweep, struct entry *entry)
{
	if (entry->role == ROLE_BUILD_ID)
		entry->is_kept = exchange(sweep,
				     (struct mark){ .role = ROLE_BUILD_ID,
					 .key = entry->key },
				     false) ||
		    (!sweep->is_last && entry->is_old &&
			sweep->build_ids++ < BUILD_IDS_KEPT);
	else
		entry->is_kept = entry->is_old && is_latest(sweep, entry, 0) &&
		    (entry->role == ROLE_COUNTER ||
			sweep->notes++ < NOTES_KEPT);
	entry->is_kept |= !entry->is_old;
}

static void
take(struct sweep *sweep, struct entry *entry)
{
	if (entry->role <= ROLE_SAMPLE)
		take_of_process(sweep, entry);
	if (entry->role >= ROLE_SAMPLE && entry->role <= ROLE_THREAD_EXIT)
		take_of_thread(sweep, entry);
	if (entry->role > ROLE_THREAD_EXIT)
		take_of_log(sweep, entry);
	if (entry->is_kept &&
	    (entry->role == ROLE_EXEC || entry->role == ROLE_MAP_IN))
		exchange(sweep,
		    (struct mark){ .role = ROLE_BUILD_ID,
			.key = entry->end_or_path },
		    true);
}

/* JIT compilers unmap code that was never mapped in, without end. */
static void
limit_map_outs(struct sweep *sweep, struct entry *entry)
{
	if (entry->role == ROLE_MAP_OUT && entry->is_old && entry->is_kept)
		entry->is_kept = ++*value_of(sweep,
				     (struct mark){ .role = ROLE_MAP_OUT,
					 .key = 0,
					 .pid = entry->pid }) <= MAP_OUTS_KEPT;
}

/*
 * A process has its root from a record that shows a jail, by way of forks. For
 * each entry this finds the latest of those, as 1 + its index, or 0; but for a
 * fork, its parent's. The mark of a pid holds that for its next entry.
 */
static void
trace_jails(struct sweep *sweep, size_t count, size_t *sources)
{
	for (size_t i = 0; i < count; i++) {
		const struct entry *entry = &sweep->all[i];
		struct mark own = { .role = ROLE_EXEC,
			.key = 0,
			.pid = entry->pid };

		if (entry->role > ROLE_SAMPLE || entry->is_replaced)
			continue;
		sources[i] = *value_of(sweep,
		    entry->role != ROLE_FORK ?
			own :
			(struct mark){ .role = ROLE_EXEC,
			    .key = 0,
			    .pid = (int32_t)entry->key });
		if (entry->role == ROLE_FORK)
			exchange(sweep, own, sources[i] != 0 ? 1 + i : 0);
		else if (entry->role == ROLE_EXIT || entry->shows_jail)
			exchange(sweep, own, entry->shows_jail ? 1 + i : 0);
	}
}

/* An exec ends the need for its process's past, but for that of its root. */
static bool
keep_jails(struct sweep *sweep, size_t count)
{
	size_t *sources = array_new(count, sizeof(*sources));

	if (sources == NULL)
		return (false);
	trace_jails(sweep, count, sources);
	for (size_t i = count; i-- > 0;)
		if (sweep->all[i].is_kept && sweep->all[i].role != ROLE_EXIT &&
		    sources[i] != 0)
			sweep->all[sources[i] - 1].is_kept = true;
	free(sources);
	return (true);
}

/* Forwards. A mark says that something of a process or a thread is kept. */
static void
drop_idle_ends(struct sweep *sweep, struct entry *entry)
{
	struct mark process = { .role = ROLE_EXIT,
		.key = 0,
		.pid = entry->pid };
	struct mark thread = { .role = ROLE_THREAD_EXIT, .key = entry->key };

	if (!entry->is_kept || entry->role > ROLE_THREAD_EXIT ||
	    entry->role == ROLE_SAMPLE)
		return;
	if (entry->role == ROLE_THREAD)
		exchange(sweep, thread, true);
	if (entry->role == ROLE_THREAD_EXIT)
		entry->is_kept = exchange(sweep, thread, false) ||
		    !entry->is_old;
	else if (entry->role == ROLE_EXIT)
		entry->is_kept = exchange(sweep, process, false) ||
		    !entry->is_old;
	else if (entry->role == ROLE_MAP_OUT)
		entry->is_kept = *value_of(sweep, process) || !entry->is_old;
	else
		exchange(sweep, process, true);
	if (entry->role == ROLE_FORK)
		exchange(sweep,
		    (struct mark){ .role = ROLE_EXIT,
			.key = 0,
			.pid = (int32_t)entry->key },
		    true);
}

bool
needs_mark(struct entry *all, size_t count, bool is_last)
{
	struct sweep sweep = { .all = all,
		.is_last = is_last,
		.futures = array_new(2 * count, sizeof(struct future)),
		.arena.in_place = true };
	bool ok = sweep.futures != NULL;

	for (size_t i = count; ok && i-- > 0;)
		take(&sweep, &all[i]);
	ok = ok && keep_jails(&sweep, count);
	for (size_t i = count; ok && i-- > 0;)
		limit_map_outs(&sweep, &all[i]);
	for (size_t i = 0; ok && i < count; i++)
		drop_idle_ends(&sweep, &all[i]);
	ok = ok && !sweep.failed && !sweep.arena.failed;
	table_release(&sweep.pids);
	table_release(&sweep.marks);
	arena_release(&sweep.arena);
	free(sweep.futures);
	return (ok);
}
