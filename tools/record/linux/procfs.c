/* Parses the files stat and maps. */
#include <ctype.h>
#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>

#include "compat/array.h"
#include "compat/host.h"
#include "tools/record/mappings.h"

#include "procfs.h"

/* Of the fields of stat, counted from the state on. */
#define FIELD_PARENT 1
#define FIELD_START 19

static const char *
field_of(const char *text, int index)
{
	while (index-- > 0) {
		text += strcspn(text, " ");
		text += strspn(text, " ");
	}
	return (text);
}

/* A start counts from the boot, with the time that the machine has slept. */
static uint64_t
birth_of(uint64_t ticks)
{
	uint64_t now = host_nanoseconds(), age;
	struct timespec uptime;

	clock_gettime(CLOCK_BOOTTIME, &uptime);
	age = (uint64_t)uptime.tv_sec * 1000000000 + uptime.tv_nsec -
	    ticks * (1000000000 / sysconf(_SC_CLK_TCK));
	return (now - LEAST(age, now));
}

/* A name may hold anything, parentheses too. */
static bool
read_stat(int directory, const char *id, struct running *running)
{
	char text[1024], *name, *rest;
	ssize_t size;
	int fd;

	snprintf(text, sizeof(text), "%s/stat", id);
	if ((fd = openat(directory, text, O_RDONLY | O_CLOEXEC)) < 0)
		return (false);
	size = read(fd, text, sizeof(text) - 1);
	close(fd);
	text[size < 0 ? 0 : size] = '\0';
	if ((name = strchr(text, '(')) == NULL ||
	    (rest = strrchr(name, ')')) == NULL || rest[1] != ' ')
		return (false);
	*rest = '\0';
	rest += 2;
	*running = (struct running){ (int32_t)strtol(id, NULL, 10),
		(int32_t)strtol(field_of(rest, FIELD_PARENT), NULL, 10),
		.birth = birth_of(strtoull(field_of(rest, FIELD_START), NULL,
		    10)),
		.is_zombie = *rest == 'Z' || *rest == 'X' };
	snprintf(running->name, sizeof(running->name), "%.19s", name + 1);
	return (true);
}

static int
by_id(const void *left, const void *right)
{
	const struct running *a = left, *b = right;

	return (COMPARE(a->id, b->id));
}

bool
procfs_list(struct roll *roll, int32_t pid)
{
	char path[32] = "/proc";
	const struct dirent *entry;
	struct running *all = NULL;
	DIR *directory;

	*roll = (struct roll){ NULL };
	if (pid != 0)
		snprintf(path, sizeof(path), "/proc/%" PRId32 "/task", pid);
	if ((directory = opendir(path)) == NULL)
		return (true);
	while ((entry = readdir(directory)) != NULL &&
	    (all = array_room(roll->all, roll->count, sizeof(*all))) != NULL) {
		roll->all = all;
		if (isdigit((unsigned char)entry->d_name[0]))
			roll->count += read_stat(dirfd(directory),
			    entry->d_name, &all[roll->count]);
	}
	closedir(directory);
	if (all != NULL)
		qsort(all, roll->count, sizeof(*all), by_id);
	return (entry == NULL);
}

struct running *
roll_find(struct roll roll, int32_t id)
{
	size_t at;

	BISECT(at, 0, roll.count, roll.all[at].id < id);
	return (at < roll.count && roll.all[at].id == id ? &roll.all[at] :
							   NULL);
}

void
procfs_program(int32_t pid, char path[SCRIBE_PATH_MAX])
{
	char link[32];
	ssize_t length;

	snprintf(link, sizeof(link), "/proc/%" PRId32 "/exe", pid);
	length = readlink(link, path, SCRIBE_PATH_MAX);
	if (length > 0 && length < SCRIBE_PATH_MAX)
		path[length] = '\0';
	else
		memcpy(path, "unknown", sizeof("unknown"));
}

/* Whether the line is of executable memory of the process's own. */
static bool
scan_mapping(char *line, struct mapped *mapped)
{
	char *end, *path = (char *)field_of(line, 5);
	const char *modes = field_of(line, 1);

	*mapped = (struct mapped){ strtoull(line, &end, 16), 0,
		strtoull(field_of(line, 2), NULL, 16), path,
		strtoull(field_of(line, 4), NULL, 10), .is_current = true };
	mapped->end = *end == '-' ? strtoull(end + 1, NULL, 16) : 0;
	path[strcspn(path, "\n")] = '\0';
	for (; (path = strstr(path, "\\012")) != NULL; *path = '\n')
		memmove(path, path + 3, strlen(path + 3) + 1);
	return (strlen(modes) > 2 && modes[2] == 'x' &&
	    mapped->start < mapped->end && mapped->start >> 63 == 0);
}

static bool
continues(const struct mapped *a, const struct mapped *b)
{
	return (a->end == b->start && a->inode == b->inode &&
	    a->offset + (a->end - a->start) == b->offset &&
	    strcmp(a->path, b->path) == 0);
}

/* One mapping may show as several, so each waits for the next line. */
static void
adopt_mappings(struct tasks *tasks, uint64_t time, struct task *task,
    int32_t tid)
{
	char name[64], *lines[2] = { NULL, NULL };
	struct mapped held = { 0 }, next;
	size_t rooms[2] = { 0, 0 }, turn = 0;
	FILE *maps;

	snprintf(name, sizeof(name), "/proc/%" PRId32 "/task/%" PRId32 "/maps",
	    task->pid, tid);
	if ((maps = fopen(name, "re")) == NULL)
		return;
	while (getline(&lines[turn], &rooms[turn], maps) > 0) {
		if (!scan_mapping(lines[turn], &next))
			continue;
		if (held.path != NULL && continues(&held, &next)) {
			held.end = next.end;
			continue;
		}
		if (held.path != NULL)
			mappings_take(tasks, time, task, &held);
		held = next;
		turn = !turn;
	}
	if (held.path != NULL)
		mappings_take(tasks, time, task, &held);
	free(lines[0]);
	free(lines[1]);
	fclose(maps);
}

void
procfs_adopt(struct tasks *tasks, uint64_t time, const struct running *process)
{
	struct running named = *process;
	char program[SCRIBE_PATH_MAX];
	struct task *task = NULL;
	struct roll threads;

	if (tasks_find(tasks, process->id) != NULL)
		return;
	scribe_has_memory(tasks->scribe, procfs_list(&threads, process->id));
	procfs_program(process->id, program);
	task_name_complete(named.name, program);
	for (size_t i = 0; i < threads.count; i++) {
		const struct running *thread = &threads.all[i];

		if (thread->is_zombie)
			continue;
		if (task == NULL) {
			task = tasks_adopt(tasks, time, named.id, named.name,
			    named.birth);
			if (task == NULL)
				break;
			adopt_mappings(tasks, time, task, thread->id);
		}
		tasks_name_thread(tasks, time, task, thread->id, thread->name);
	}
	free(threads.all);
}
