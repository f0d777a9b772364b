/* SPDX-License-Identifier: BSD-2-Clause */
/* Parses the files stat, status and maps. */
#include <sys/statfs.h>

#include <ctype.h>
#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <linux/magic.h>
#include <stdio.h>
#include <unistd.h>

#include "compat/clock.h"
#include "libpmclog/support/array.h"
#include "tools/record/proc.h"
#include "tools/record/tasks.h"

#include "moved_code.h"
#include "procfs.h"

/* Whether the line is of executable memory of the process's own. */
static bool
scan_mapping(char *line, struct map_entry *mapped)
{
	char *end, *path = (char *)field_of(line, 5);
	const char *modes = field_of(line, 1);

	*mapped = (struct map_entry){ .start = strtoull(line, &end, 16),
		.end = 0,
		.offset = strtoull(field_of(line, 2), NULL, 16),
		.path = path,
		.inode = strtoull(field_of(line, 4), NULL, 10),
		.is_current = true };
	mapped->end = *end == '-' ? strtoull(end + 1, NULL, 16) : 0;
	path[strcspn(path, "\n")] = '\0';
	for (; (path = strstr(path, "\\012")) != NULL; *path = '\n')
		memmove(path, path + 3, strlen(path + 3) + 1);
	return (strlen(modes) > 2 && modes[2] == 'x' &&
	    mapped->start < mapped->end && mapped->start >> 63 == 0);
}

static bool
continues(const struct map_entry *a, const struct map_entry *b)
{
	return (a->end == b->start && a->inode == b->inode &&
	    a->offset + (a->end - a->start) == b->offset &&
	    strcmp(a->path, b->path) == 0);
}

/* One mapping may show as several, so each waits for the next line. */
void
maps_read(int fd, void (*take)(void *, const struct map_entry *), void *context)
{
	int copy = fcntl(fd, F_DUPFD_CLOEXEC, 0);
	FILE *maps = lseek(copy, 0, SEEK_SET) == 0 ? fdopen(copy, "r") : NULL;
	char *lines[2] = { NULL, NULL };
	struct map_entry held = { 0 }, next;
	size_t rooms[2] = { 0, 0 }, turn = 0;

	if (maps == NULL) {
		close(copy);
		return;
	}
	while (getline(&lines[turn], &rooms[turn], maps) > 0) {
		if (!scan_mapping(lines[turn], &next))
			continue;
		if (held.path != NULL && continues(&held, &next)) {
			held.end = next.end;
			continue;
		}
		if (held.path != NULL)
			take(context, &held);
		held = next;
		turn = !turn;
	}
	if (held.path != NULL)
		take(context, &held);
	free(lines[0]);
	free(lines[1]);
	fclose(maps);
}

bool
maps_is_alive(int fd)
{
	struct statfs system;
	char byte;

	return (fstatfs(fd, &system) == 0 &&
	    system.f_type == PROC_SUPER_MAGIC && lseek(fd, 0, SEEK_SET) == 0 &&
	    read(fd, &byte, 1) == 1);
}

/* Of the fields of stat, counted from the state on. */
#define FIELD_PARENT 1
#define FIELD_START 19

/* A start counts from the boot, with the time that the machine has slept. */
static uint64_t
birth_of(uint64_t ticks)
{
	uint64_t now = host_nanoseconds(), age;
	struct timespec uptime;

	clock_gettime(CLOCK_BOOTTIME, &uptime);
	age = (uint64_t)uptime.tv_sec * NANOSECONDS + uptime.tv_nsec -
	    ticks * (NANOSECONDS / sysconf(_SC_CLK_TCK));
	return (now - MIN(age, now));
}

/* A name may hold anything, parentheses too. */
static bool
read_stat(int directory, const char *id, struct proc_info *running)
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
	*running = (struct proc_info){ .id = (int32_t)strtol(id, NULL, 10),
		.parent = (int32_t)strtol(field_of(rest, FIELD_PARENT), NULL,
		    10),
		.birth = birth_of(strtoull(field_of(rest, FIELD_START), NULL,
		    10)),
		.is_zombie = *rest == 'Z' || *rest == 'X' };
	snprintf(running->name, sizeof(running->name), "%.19s", name + 1);
	return (true);
}

bool
procfs_list(struct proc_list *procs, int32_t pid)
{
	char path[32] = "/proc";
	const struct dirent *entry;
	struct proc_info *all = NULL;
	DIR *directory;

	*procs = (struct proc_list){ 0 };
	if (pid != 0)
		snprintf(path, sizeof(path), "/proc/%" PRId32 "/task", pid);
	if ((directory = opendir(path)) == NULL)
		return (true);
	while ((entry = readdir(directory)) != NULL &&
	    (all = array_room(procs->all, procs->count, sizeof(*all))) !=
		NULL) {
		procs->all = all;
		if (isdigit((unsigned char)entry->d_name[0]))
			procs->count += read_stat(dirfd(directory),
			    entry->d_name, &all[procs->count]);
	}
	closedir(directory);
	if (all != NULL)
		qsort(all, procs->count, sizeof(*all), running_by_id);
	return (entry == NULL);
}

bool
proc_list_read(struct proc_list *procs)
{
	return (procfs_list(procs, 0));
}

/* Gives the last number on a line of a process's status. */
static bool
status_number(int32_t pid, const char *key, int base, uint64_t *number)
{
	char name[32], *line = NULL;
	bool found = false;
	size_t room = 0;
	FILE *status;

	snprintf(name, sizeof(name), "/proc/%" PRId32 "/status", pid);
	if ((status = fopen(name, "re")) == NULL)
		return (false);
	while (!found && getline(&line, &room, status) > 0) {
		const char *last = strrchr(line, '\t');

		found = last != NULL && strncmp(line, key, strlen(key)) == 0;
		if (found)
			*number = strtoull(last, NULL, base);
	}
	free(line);
	fclose(status);
	return (found);
}

bool
process_catches(int32_t pid, int number)
{
	uint64_t caught;

	return (number <= 64 && status_number(pid, "SigCgt:", 16, &caught) &&
	    (caught >> (number - 1) & 1) != 0);
}

bool
process_user(int32_t pid, uid_t *user)
{
	uint64_t number;

	if (!status_number(pid, "Uid:", 10, &number))
		return (false);
	*user = (uid_t)number;
	return (true);
}

/* In a container it has another. */
int32_t
process_own_pid(int32_t pid)
{
	uint64_t own;

	return (status_number(pid, "NSpid:", 10, &own) ? (int32_t)own : pid);
}

long
setting_of(const char *path, long if_none)
{
	FILE *file = fopen(path, "re");
	char line[32];

	if (file == NULL)
		return (if_none);
	if (fgets(line, sizeof(line), file) != NULL)
		if_none = strtol(line, NULL, 10);
	fclose(file);
	return (if_none);
}

void
procfs_program(int32_t pid, char path[LOG_WRITER_PATH_MAX])
{
	char link[32];
	ssize_t length;

	snprintf(link, sizeof(link), "/proc/%" PRId32 "/exe", pid);
	length = readlink(link, path, LOG_WRITER_PATH_MAX);
	if (length > 0 && length < LOG_WRITER_PATH_MAX)
		path[length] = '\0';
	else
		memcpy(path, "unknown", sizeof("unknown"));
}

struct adoption {
	struct tasks *tasks;
	uint64_t time;
	struct task *task;
};

static void
adopt_mapping(void *context, const struct map_entry *mapped)
{
	const struct adoption *adoption = context;

	tasks_map(adoption->tasks, adoption->time, adoption->task, mapped);
}

/* The mappings of one file, with any anonymous code among or before them. */
struct image_span {
	uint64_t inode, base;
	uint64_t start, end; /* of that code; 0 if there is none */
	uint64_t last_start; /* of its last region */
};

/*
 * A file's data follows its code. So anonymous code may be a file's if more of
 * that file comes next, and not its first page.
 */
static void
take_image_line(const struct adoption *adoption, struct image_span *span,
    const struct map_entry *line)
{
	const struct region *region = regions_find(&adoption->task->regions,
	    line->start);
	bool is_same_file = line->inode == span->inode;
	struct tasks *tasks = adoption->tasks;
	struct binary *binary;

	if (region_is_anonymous(region)) {
		span->start = span->end == 0 ? region->start : span->start;
		span->last_start = region->start;
		span->end = region->end;
		return;
	}
	if (line->path[0] != '/')
		return;
	if (!is_same_file)
		span->base = line->offset == 0 ? line->start : span->last_start;
	if (span->end != 0 && (is_same_file || line->offset != 0))
		log_writer_has_memory(tasks->writer,
		    (binary = binaries_find(&tasks->binaries,
			 adoption->task->pid, line)) != NULL &&
			moved_code_expect_image(adoption->task, span->start,
			    span->end, binary, span->base));
	*span = (struct image_span){ .inode = line->inode, .base = span->base };
}

static void
find_moved_code(const struct adoption *adoption, const char *maps_path)
{
	FILE *maps = fopen(maps_path, "re");
	struct image_span span = { .inode = 0 };
	struct map_entry entry;
	char *line = NULL;
	size_t room = 0;

	if (maps == NULL)
		return;
	while (getline(&line, &room, maps) > 0) {
		scan_mapping(line, &entry);
		take_image_line(adoption, &span, &entry);
	}
	free(line);
	fclose(maps);
}

static bool
has_anonymous_code(const struct task *task)
{
	for (size_t i = 0; i < task->regions.count; i++)
		if (region_is_anonymous(&task->regions.all[i]))
			return (true);
	return (false);
}

static void
adopt_mappings(struct adoption adoption, int32_t tid)
{
	char name[64];
	int fd;

	snprintf(name, sizeof(name), "/proc/%" PRId32 "/task/%" PRId32 "/maps",
	    adoption.task->pid, tid);
	if ((fd = open(name, O_RDONLY | O_CLOEXEC)) < 0)
		return;
	maps_read(fd, adopt_mapping, &adoption);
	close(fd);
	if (has_anonymous_code(adoption.task))
		find_moved_code(&adoption, name);
}

void
procfs_adopt(struct tasks *tasks, uint64_t time,
    const struct proc_info *process)
{
	struct proc_info named = *process;
	char program[LOG_WRITER_PATH_MAX];
	struct task *task = NULL;
	struct proc_list threads;

	if (tasks_find(tasks, process->id) != NULL)
		return;
	log_writer_has_memory(tasks->writer,
	    procfs_list(&threads, process->id));
	procfs_program(process->id, program);
	task_name_complete(named.name, program);
	for (size_t i = 0; i < threads.count; i++) {
		const struct proc_info *thread = &threads.all[i];

		if (thread->is_zombie)
			continue;
		if (task == NULL) {
			task = tasks_adopt(tasks, time, named.id, named.name,
			    named.birth);
			if (task == NULL)
				break;
			adopt_mappings((struct adoption){ .tasks = tasks,
					   .time = time,
					   .task = task },
			    thread->id);
		}
		tasks_name_thread(tasks, time, task, thread->id, thread->name);
	}
	free(threads.all);
}
