/*
 * Sorts records into the lives of processes. A life is kept or forgotten whole,
 * so that a late sample may lose its name but never gets a wrong one.
 */
#include "libpmclog/support/array.h"

#include "held.h"
#include "libpmclog/support/table.h"

#define NO_LIFE 0

struct life {
	size_t parent; /* until an exec outside a jail */
	bool is_jailed;
	bool has_ended;
	bool is_needed; /* although it has ended */
};

struct entry {
	struct pmclog_moment moment;
	size_t index, life;
};

struct lives {
	struct life *all;
	size_t count;
	struct table pids; /* each counts its present life */
};

static int
by_time(const void *left, const void *right)
{
	const struct entry *a = left, *b = right;

	return (pmclog_moment_compare(a->moment, b->moment, false));
}

/* As in a timeline, whatever acts under a pid after its exit is a new one. */
static bool
starts_life(const struct held *held, const struct life *present)
{
	return (held->type == PMCLOG_TYPE_PROCFORK ||
	    (present->has_ended && !held_is_exit(held) &&
		held->type != PMCLOG_TYPE_MAP_OUT));
}

/* Returns the record's life, or NO_LIFE when memory runs out. */
static size_t
follow(struct lives *lives, const struct held *held, bool is_old)
{
	uint32_t row = table_add(&lives->pids, &held->pid, sizeof(held->pid),
	    0);
	uint64_t *present;

	if (row == TABLE_NO_ROW)
		return (NO_LIFE);
	present = &lives->pids.rows[row].count;
	if (*present == NO_LIFE || starts_life(held, &lives->all[*present])) {
		lives->all[*present].has_ended = true;
		lives->all[*present].is_needed |= !is_old;
		if (held->type == PMCLOG_TYPE_PROCFORK)
			lives->all[lives->count].parent =
			    table_count(&lives->pids, &held->other,
				sizeof(held->other));
		lives->all[lives->count].is_jailed =
		    lives->all[lives->all[lives->count].parent].is_jailed;
		*present = lives->count++;
	}
	lives->all[*present].is_jailed |= held->shows_jail;
	if (is_old && held->type == PMCLOG_TYPE_PROCEXEC &&
	    !lives->all[*present].is_jailed)
		lives->all[*present].parent = NO_LIFE;
	lives->all[*present].has_ended |= held_is_exit(held);
	lives->all[*present].is_needed |= !is_old;
	return (*present);
}

/* A parent is older than its child, so one pass reaches all ancestors. */
static void
need_living(struct lives *lives)
{
	for (size_t i = lives->count; i-- > NO_LIFE + 1;) {
		struct life *life = &lives->all[i];

		life->is_needed |= !life->has_ended;
		lives->all[life->parent].is_needed |= life->is_needed;
	}
}

bool
held_forget_dead(struct held *held, size_t count, size_t old,
    bool in_file_order)
{
	struct lives lives = { .all = array_new(count + 1, sizeof(struct life)),
		.count = 1 };
	struct entry *entries = array_new(count, sizeof(*entries));
	bool ok = lives.all != NULL && entries != NULL;
	size_t listed = 0;

	for (size_t i = 0; ok && i < count; i++)
		if (!held_is_sample(&held[i]) &&
		    held[i].pid != PMCLOG_KERNEL_PID)
			entries[listed++] = (struct entry){
				.moment = held[i].moment,
				.index = i
			};
	if (ok && !in_file_order)
		qsort(entries, listed, sizeof(*entries), by_time);
	for (size_t i = 0; ok && i < listed; i++)
		ok = (entries[i].life = follow(&lives, &held[entries[i].index],
			  entries[i].index < old)) != NO_LIFE;
	if (ok)
		need_living(&lives);
	for (size_t i = 0; ok && i < listed; i++)
		held[entries[i].index].is_done =
		    !lives.all[entries[i].life].is_needed;
	table_release(&lives.pids);
	free(lives.all);
	free(entries);
	return (ok);
}
