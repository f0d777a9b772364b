/*
 * A path from a binary cannot climb out of the directory that it is sought in.
 */
#include <sys/stat.h>

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

#include "compat/array.h"
#include "libimage/path.h"
#include "tools/profile/lexicon.h"

#include "escape.h"
#include "sources.h"

#define TAB 8
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

/* As compilers do, it takes CR, LF and both for the end of a line. */
static bool
split(struct source *source, size_t size)
{
	char *at = source->bytes, *end = at + size;

	*end = '\0';
	if (strncmp(at, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0)
		at += strlen(BYTE_ORDER_MARK);
	while (at < end) {
		const char *line = at;
		char *stop = at;

		if (!ARRAY_ADD(source->lines, source->count, &line))
			return (false);
		while (stop < end && *stop != '\r' && *stop != '\n')
			stop++;
		at = stop + (stop[0] == '\r' && stop[1] == '\n' ? 2 : 1);
		*stop = '\0';
	}
	return (true);
}

/* Does nothing once the source is found. Fails only when memory runs out. */
static bool
try_file(struct source *source, const char *directory, const char *tail)
{
	char path[2 * PATH_MAX];
	struct stat status;
	bool ok = true;
	ssize_t got;
	int fd;

	snprintf(path, sizeof(path), "%s%s", directory,
	    tail +
		(directory[0] != '\0' && strchr(directory, '\0')[-1] == '/'));
	if (source->path != NULL || stat(path, &status) != 0 ||
	    !S_ISREG(status.st_mode) || status.st_size == 0 ||
	    (uint64_t)status.st_size > SOURCE_MAX ||
	    (fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK)) < 0)
		return (true);
	free(source->bytes);
	if ((source->bytes = malloc(status.st_size + 1)) == NULL)
		ok = false;
	else if ((got = read(fd, source->bytes, status.st_size)) >= 0)
		ok = (source->path = strdup(path)) != NULL &&
		    split(source, got);
	close(fd);
	return (ok);
}

/* Of the ends of a path, a longer one is the surer. */
static bool
seek(struct source *source, const struct source_places *places,
    const char *path, bool is_absolute)
{
	bool ok = true;

	if (path[0] == '\0' || strlen(path) >= PATH_MAX)
		return (true);
	for (const char *tail = path; ok && tail != NULL;
	     tail = strchr(tail + 1, '/'))
		for (size_t i = 0; ok && i < places->directory_count; i++)
			ok = try_file(source, places->directories[i], tail);
	for (size_t i = 0; ok && i < places->root_count; i++)
		ok = try_file(source, places->roots[i], path);
	if (ok && places->root_count + places->directory_count == 0)
		ok = try_file(source, is_absolute ? "" : ".", path);
	return (ok);
}

const struct source *
sources_find(struct sources *sources, const char *name)
{
	uint32_t count = sources->names.row_count, row;
	struct source *all = array_room(sources->all, count, sizeof(*all));
	char *path;
	bool ok;

	if (all == NULL)
		return (NULL);
	sources->all = all;
	if ((row = lexicon_add(&sources->names, name)) == TABLE_NO_ROW)
		return (NULL);
	if (row < count)
		return (&all[row]);
	all[row] = (struct source){ NULL };
	path = path_tidy(name);
	ok = path != NULL &&
	    seek(&all[row], &sources->places, path, name[0] == '/');
	free(path);
	return (ok ? &all[row] : NULL);
}

void
sources_release(struct sources *sources)
{
	for (uint32_t i = 0; i < sources->names.row_count; i++) {
		free(sources->all[i].path);
		free(sources->all[i].bytes);
		free(sources->all[i].lines);
	}
	free(sources->all);
	table_release(&sources->names);
}

void
source_put_line(struct text *text, const struct source *source, uint32_t line)
{
	struct text plain = { TEXT_IN_MEMORY };

	if (line == 0 || line > source->count)
		return;
	for (const char *at = source->lines[line - 1]; *at != '\0'; at++)
		if (*at == '\t')
			text_put(&plain, "        ", TAB - plain.size % TAB);
		else
			text_put(&plain, at, 1);
	text_puts(text, plain.size > 0 ? "  " : "");
	text_escape(text, DIALECT_TERMINAL, text_string(&plain));
	text_fail(text, plain.error);
	free(plain.bytes);
}
