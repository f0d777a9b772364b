/*
 * A path from a binary cannot climb out of the directory that it is sought in.
 */
#include <sys/stat.h>

#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

#include "libpmclog/support/array.h"
#include "libpmclog/support/path.h"
#include "libpmclog/support/table.h"

#include "sources.h"
#include "tools/formats/escape.h"
#include "tools/formats/privacy.h"

#define TAB 8

struct source_search {
	struct sources *sources;
	struct pmcimage_source compiled;
	struct source *result;
};

/* Leaves a file that cannot be read with no bytes. Fails for no memory. */
static bool
read_file(struct source_file *file, const char *path)
{
	struct stat status;
	bool ok = true;
	char *bytes;
	ssize_t got;
	int fd;

	if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) ||
	    status.st_size == 0 || (uint64_t)status.st_size > SOURCE_MAX ||
	    (fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK)) < 0)
		return (true);
	if ((bytes = malloc(status.st_size + 1)) == NULL)
		ok = false;
	else if ((got = read(fd, bytes, status.st_size)) < 0)
		free(bytes);
	else
		ok = source_file_init(file, bytes, got) &&
		    (file->path = strdup(path)) != NULL;
	close(fd);
	return (ok);
}

/* Reads each path once. NULL means no memory. */
static struct source_file *
file_at(struct sources *sources, const char *path)
{
	uint32_t count = sources->paths.row_count, row;
	struct source_file *files = array_room(sources->files, count,
	    sizeof(*files));

	if (files == NULL)
		return (NULL);
	sources->files = files;
	if ((row = strtab_add(&sources->paths, path)) == TABLE_NO_ROW)
		return (NULL);
	if (row < count)
		return (&sources->files[row]);
	sources->files[row] = (struct source_file){ 0 };
	return (read_file(&sources->files[row], path) ? &sources->files[row] :
							NULL);
}

/* Does nothing once a copy fits. Fails only when memory runs out. */
static bool
try_file(struct source_search *search, const char *directory, const char *tail)
{
	struct source *result = search->result;
	struct source_mismatch mismatch;
	struct source_file *file;
	char path[2 * PATH_MAX];

	if (result->path != NULL && result->mismatch.kind == MISMATCH_NONE)
		return (true);
	snprintf(path, sizeof(path), "%s%s", directory,
	    tail +
		(directory[0] != '\0' && strchr(directory, '\0')[-1] == '/'));
	if ((file = file_at(search->sources, path)) == NULL)
		return (false);
	if (file->bytes == NULL)
		return (true);
	mismatch = source_file_check(file, &search->compiled);
	if (mismatch.kind == MISMATCH_NONE)
		*result = (struct source){ .path = file->path,
			.lines = file->lines,
			.count = file->count };
	else if (result->path == NULL)
		*result = (struct source){ .path = file->path,
			.mismatch = mismatch };
	return (true);
}

/* Of the ends of a path, a longer one is the surer. */
static bool
seek(struct source_search *search, const char *path, bool is_absolute)
{
	const struct source_places *places = &search->sources->places;
	bool ok = true;

	if (path[0] == '\0' || strlen(path) >= PATH_MAX)
		return (true);
	for (const char *tail = path; ok && tail != NULL;
	     tail = strchr(tail + 1, '/'))
		for (size_t i = 0; ok && i < places->directory_count; i++)
			ok = try_file(search, places->directories[i], tail);
	for (size_t i = 0; ok && i < places->root_count; i++)
		ok = try_file(search, places->roots[i], path);
	if (ok && places->root_count + places->directory_count == 0)
		ok = try_file(search, is_absolute ? "" : ".", path);
	return (ok);
}

bool
sources_find(struct sources *sources, const char *name,
    struct pmcimage_place place, struct source *source)
{
	struct source_search search = { .sources = sources, .result = source };
	char *path = path_tidy(name);
	bool ok;

	*source = (struct source){ 0 };
	ok = path != NULL &&
	    pmcimage_source_at(place.image, place.vaddr, name,
		&search.compiled) >= 0 &&
	    seek(&search, path, name[0] == '/');
	if (ok && source->count > 0)
		privacy_add_file(source->path);
	free(search.compiled.lines);
	free(path);
	return (ok);
}

void
sources_release(struct sources *sources)
{
	for (uint32_t i = 0; i < sources->paths.row_count; i++)
		source_file_release(&sources->files[i]);
	free(sources->files);
	table_release(&sources->paths);
}

void
source_put_mismatch(struct outbuf *out, const struct source *source)
{
	struct source_mismatch mismatch = source->mismatch;

	if (mismatch.kind == MISMATCH_TOO_SHORT) {
		outbuf_puts(out, "too short to be what was compiled");
		return;
	}
	outbuf_puts(out, "not what was compiled, since ");
	if (mismatch.kind == MISMATCH_CHECKSUM) {
		outbuf_puts(out, "its MD5 checksum differs");
	} else if (mismatch.kind == MISMATCH_NO_CODE) {
		outbuf_printf(out, "line %" PRIu32 " has no code",
		    mismatch.line);
	} else {
		outbuf_printf(out, "line %" PRIu32 " does not declare ",
		    mismatch.line);
		outbuf_escape(out, DIALECT_TERMINAL, mismatch.function);
	}
}

void
source_put_line(struct outbuf *out, const struct source *source, uint32_t line)
{
	struct outbuf plain = { .fd = OUTBUF_IN_MEMORY };

	if (line == 0 || line > source->count)
		return;
	for (const char *at = source->lines[line - 1]; *at != '\0'; at++)
		if (*at == '\t')
			outbuf_put(&plain, "        ", TAB - plain.size % TAB);
		else
			outbuf_put(&plain, at, 1);
	outbuf_puts(out, plain.size > 0 ? "  " : "");
	outbuf_escape(out, DIALECT_TERMINAL, outbuf_string(&plain));
	outbuf_fail(out, plain.error);
	free(plain.bytes);
}
