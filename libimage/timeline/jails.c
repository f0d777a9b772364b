/* SPDX-License-Identifier: BSD-2-Clause */
/* Learns roots from mappings, and passes them on through forks and execs. */
#include <string.h>

#include "libpmclog/support/array.h"
#include "libpmclog/support/hash.h"

#include "jails.h"

struct known_root {
	UT_hash_handle hh;
	char path[];
};

struct jailed {
	int32_t pid;

	/* From the first pass. */
	const char *first_root; /* that it had when the log began */
	bool has_changed;	/* it has been forked, has execed or exited */
	bool enters_jail; /* at some time, by a program that is for that */

	struct path_root now, next;	/* `next` holds from its next exec on */
	uint64_t last_start, last_time; /* of its latest map-in */
	UT_hash_handle hh;
};

/* The length of the root in the path of a jail's rtld, or 0. */
static size_t
root_length(const struct pmclog_record *record)
{
	static const char *const rtlds[] = { "/libexec/ld-elf.so.1",
		"/libexec/ld-elf32.so.1" };
	size_t length;

	if (record->type != PMCLOG_TYPE_MAP_IN || record->text[0] != '/')
		return (0);
	length = strlen(record->text);
	for (size_t i = 0; i < nitems(rtlds); i++) {
		size_t tail = strlen(rtlds[i]);

		if (length > tail &&
		    strcmp(record->text + length - tail, rtlds[i]) == 0)
			return (length - tail);
	}
	return (0);
}

bool
path_is_launcher(const char *path)
{
	return (strcmp(path, "/usr/sbin/jexec") == 0 ||
	    strcmp(path, "/usr/sbin/jail") == 0 ||
	    strcmp(path, "/usr/sbin/chroot") == 0);
}

static bool
enters_jail(const struct pmclog_record *record)
{
	return (record->type == PMCLOG_TYPE_PROCEXEC &&
	    path_is_launcher(record->text));
}

bool
record_shows_jail(const struct pmclog_record *record)
{
	return (root_length(record) > 0 || enters_jail(record));
}

static struct jailed *
find(const struct jails *jails, int32_t pid)
{
	struct jailed *process;

	HASH_FIND(hh, jails->processes, &pid, sizeof(pid), process);
	return (process);
}

static struct jailed *
find_or_add(struct jails *jails, int32_t pid)
{
	struct jailed *process = find(jails, pid);

	if (process != NULL || (process = calloc(1, sizeof(*process))) == NULL)
		return (process);
	process->pid = pid;
	HASH_ADD(hh, jails->processes, pid, sizeof(pid), process);
	if (HASH_ADDED(process))
		return (process);
	free(process);
	return (NULL);
}

static bool
ends_process(const struct pmclog_record *record)
{
	return (record->type == PMCLOG_TYPE_PROCEXIT ||
	    record->type == PMCLOG_TYPE_SYSEXIT);
}

/* A fork is about its child. */
static int32_t
subject_of(const struct pmclog_record *record)
{
	return (record->type == PMCLOG_TYPE_PROCFORK ? record->child :
						       record->pid);
}

/* The root that a record's path shows, if the first pass has met it. */
static const char *
root_shown_by(const struct jails *jails, const struct pmclog_record *record)
{
	size_t length = root_length(record);
	const struct known_root *root = NULL;

	if (length > 0)
		HASH_FIND(hh, jails->roots, record->text, length, root);
	return (root == NULL ? NULL : root->path);
}

static bool
learn_root(struct jails *jails, const struct pmclog_record *record)
{
	size_t length = root_length(record);
	struct known_root *root;

	if (length == 0 || root_shown_by(jails, record) != NULL)
		return (true);
	if ((root = calloc(1, sizeof(*root) + length + 1)) == NULL)
		return (false);
	memcpy(root->path, record->text, length);
	HASH_ADD_STR(jails->roots, path, root);
	if (HASH_ADDED(root))
		return (true);
	free(root);
	return (false);
}

bool
jails_learn(struct jails *jails, const struct pmclog_record *record)
{
	struct jailed *process = find_or_add(jails, subject_of(record));

	if (process == NULL ||
	    (!jails->only_given && !learn_root(jails, record)) ||
	    (record->type == PMCLOG_TYPE_PROCFORK &&
		find_or_add(jails, record->pid) == NULL))
		return (false);
	process->has_changed |= record->type == PMCLOG_TYPE_PROCFORK ||
	    record->type == PMCLOG_TYPE_PROCEXEC || ends_process(record);
	process->enters_jail |= enters_jail(record);
	if (!process->has_changed && process->first_root == NULL)
		process->first_root = root_shown_by(jails, record);
	return (true);
}

static struct path_root
given_root(const char *path)
{
	return ((struct path_root){ .path = path[0] != '\0' ? path : NULL,
	    .is_given = true });
}

struct path_root
jails_entered_root(const struct jails *jails)
{
	const char *given = jail_roots_find(&jails->given, PMCIMAGE_ANY_PID);

	return (given != NULL ? given_root(given) :
				(struct path_root){ .is_unknown = true });
}

/* A given root holds at once, unless the process has yet to enter its jail. */
static void
start_life(const struct jails *jails, struct jailed *process,
    struct path_root now, struct path_root next)
{
	const char *given = jail_roots_find(&jails->given, process->pid);

	process->now = now;
	process->next = next;
	if (given != NULL && !process->enters_jail)
		process->now = process->next = given_root(given);
	process->now.may_be_listed = false;
}

void
jails_rewind(struct jails *jails)
{
	for (struct jailed *process = jails->processes; process != NULL;
	     process = process->hh.next) {
		struct path_root root = { .path = process->first_root };

		start_life(jails, process, root, root);
		process->now.may_be_listed = true;
		process->last_start = process->last_time = 0;
	}
}

static void
follow_exec(const struct jails *jails, struct jailed *process,
    const struct pmclog_record *exec)
{
	const char *given = jail_roots_find(&jails->given, process->pid);

	if (!enters_jail(exec))
		process->now = process->next;
	else if (given != NULL)
		process->next = given_root(given);
	else if (!jails->only_given)
		process->next = jails_entered_root(jails);
	process->now.may_be_listed = false;
}

/*
 * The files of a process that is older than the log are listed by their paths
 * on the host, in one go and by rising address. A dlopen comes after that.
 */
static void
follow_map_in(const struct jails *jails, struct jailed *process,
    const struct pmclog_record *map_in)
{
	const char *root = root_shown_by(jails, map_in);

	if (root != NULL && !process->next.is_given) {
		process->next = (struct path_root){ .path = root };
		process->now.path = root;
		process->now.is_unknown = false;
	}
	if (process->last_start != 0 &&
	    (map_in->start <= process->last_start ||
		map_in->time - process->last_time > jails->listing_gap))
		process->now.may_be_listed = false;
	process->last_start = map_in->start;
	process->last_time = map_in->time;
}

void
jails_follow(struct jails *jails, const struct pmclog_record *record)
{
	static const struct path_root host;
	struct jailed *process = find(jails, subject_of(record));
	const struct jailed *parent;

	if (process == NULL)
		return;
	if (record->type == PMCLOG_TYPE_PROCFORK &&
	    (parent = find(jails, record->pid)) != NULL)
		start_life(jails, process, parent->now, parent->next);
	else if (record->type == PMCLOG_TYPE_PROCEXEC)
		follow_exec(jails, process, record);
	else if (record->type == PMCLOG_TYPE_MAP_IN)
		follow_map_in(jails, process, record);
	else if (ends_process(record))
		start_life(jails, process, host, host);
}

struct path_root
jails_root_of(const struct jails *jails, int32_t pid)
{
	const struct jailed *process = find(jails, pid);

	return (process != NULL ? process->now : (struct path_root){ 0 });
}

void
jails_release(struct jails *jails)
{
	HASH_RELEASE(jails->processes, free);
	HASH_RELEASE(jails->roots, free);
	jail_roots_release(&jails->given);
}
