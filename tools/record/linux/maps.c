/* Parses the file maps, which keeps to the memory that it was opened on. */
#include <sys/statfs.h>

#include <fcntl.h>
#include <linux/magic.h>
#include <stdio.h>
#include <unistd.h>

#include "tools/record/maps.h"

#include "procfs.h"

/* Whether the line is of executable memory of the process's own. */
static bool
scan_mapping(char *line, struct mapped *mapped)
{
	char *end, *path = (char *)field_of(line, 5);
	const char *modes = field_of(line, 1);

	*mapped = (struct mapped){ .start = strtoull(line, &end, 16),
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
continues(const struct mapped *a, const struct mapped *b)
{
	return (a->end == b->start && a->inode == b->inode &&
	    a->offset + (a->end - a->start) == b->offset &&
	    strcmp(a->path, b->path) == 0);
}

/* One mapping may show as several, so each waits for the next line. */
void
maps_read(int fd, void (*take)(void *, const struct mapped *), void *context)
{
	int copy = fcntl(fd, F_DUPFD_CLOEXEC, 0);
	FILE *maps = lseek(copy, 0, SEEK_SET) == 0 ? fdopen(copy, "r") : NULL;
	char *lines[2] = { NULL, NULL };
	struct mapped held = { 0 }, next;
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
