/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The loader knows a file by the name that it was opened under, which may lead
 * elsewhere by now. The memory map knows better, but it is read later, when
 * another library may lie there. So its path is taken only where it fits.
 */
#include <sys/stat.h>

#include <limits.h>
#include <stdio.h>
#include <string.h>

#include "compat/host.h"
#include "compat/memorymap.h"
#include "libpmclog/support/path.h"
#include "tools/record/proc.h"
#include "tools/record/tasks.h"

#include "places.h"

struct map_search {
	struct map_entry found; /* it starts as the key, with no path */
	const char *loader_path;
	char path[PATH_MAX];
};

/*
 * FreeBSD shows no path for a deleted file, and sometimes none for another. The
 * file at the loader's path is then used only if it has the line's inode.
 */
static void
take_line(void *context, const struct map_entry *line)
{
	struct map_search *search = context;
	struct map_entry *found = &search->found;
	bool lacks_path = HOST_IS_FREEBSD && line->path[0] == '\0';

	if (line->start > found->start || line->end <= found->start ||
	    line->start - line->offset != found->start - found->offset ||
	    (line->path[0] != '/' && !lacks_path))
		return;
	snprintf(search->path, sizeof(search->path), "%s",
	    lacks_path ? search->loader_path : line->path);
	found->path = search->path;
	found->inode = line->inode;
	found->is_current = line->is_current;
}

/* FreeBSD's map is a copy, which lacks what dlopen has loaded since. */
static void
search_maps(struct map_search *search, int map, int32_t pid, bool is_resident)
{
	maps_read(map, take_line, search);
	if (HOST_IS_FREEBSD && !is_resident &&
	    (map = memory_map_open(pid)) >= 0) {
		maps_read(map, take_line, search);
		close(map);
	}
}

static bool
has_build_id(const char *path, const char *build_id)
{
	struct blob blob = { .name = (char *)path };
	struct elf_layout layout;
	bool is_same;

	if (blob_stat(&blob) != 0 || elf_read_layout(&blob, &layout) != 0)
		return (false);
	is_same = strcmp(layout.build_id, build_id) == 0;
	elf_layout_release(&layout);
	return (is_same);
}

enum choice {
	USE_LOADER_PATH,
	USE_MAP_PATH,
	USE_NO_FILE /* either could be the library, so neither gives names */
};

/*
 * For a library that dlclose may have replaced. Only the files at the two paths
 * are evidence: what lies at the address can change between any two looks.
 */
static enum choice
choose_path(const struct map_entry *line, const char *loader_path,
    bool loader_path_exists)
{
	bool has_same_name = path_is_or_was(path_name(line->path),
	    path_name(loader_path));

	if (line->build_id[0] != '\0')
		return (has_build_id(line->path, line->build_id) ?
			USE_MAP_PATH :
			USE_LOADER_PATH);
	if (path_is_or_was(line->path, loader_path) ||
	    (has_same_name && !loader_path_exists))
		return (USE_MAP_PATH);
	return (has_same_name || map_entry_is_deleted(line) ? USE_NO_FILE :
							      USE_LOADER_PATH);
}

static void
place_file(struct tasks *tasks, struct task *task, int map,
    const struct probe_code *code, struct map_entry mapped)
{
	char *real = realpath(code->path, NULL);
	struct map_search search = { .found = mapped };
	enum choice choice = USE_LOADER_PATH;
	struct stat status;

	search.found.path = NULL;
	search.loader_path = mapped.path = real != NULL ? real : code->path;
	search_maps(&search, map, task->pid, code->is_resident);
	if (search.found.path != NULL)
		choice = code->is_resident ?
		    USE_MAP_PATH :
		    choose_path(&search.found, mapped.path, real != NULL);
	if (choice == USE_MAP_PATH)
		mapped = search.found;
	else if (choice == USE_NO_FILE)
		mapped.is_current = false;
	else if (stat(mapped.path, &status) == 0)
		mapped.inode = status.st_ino;
	tasks_map(tasks, code->header.time, task, &mapped);
	free(real);
}

/* After any dlclose, a probe tells again of all that dlopen has loaded. */
static bool
is_there(const struct task *task, const struct map_entry *mapped)
{
	const struct region *region = regions_find(&task->regions,
	    mapped->start);

	return (region != NULL && region->binary != NULL &&
	    region->end >= mapped->end &&
	    region->origin == mapped->start - mapped->offset &&
	    mapped->build_id[0] != '\0' &&
	    strcmp(region->binary->build_id, mapped->build_id) == 0 &&
	    strcmp(path_name(region->binary->path), path_name(mapped->path)) ==
		0);
}

/*
 * The first that a process tells of is its program, and it needs no rtld for
 * that.
 */
void
place_code(struct tasks *tasks, struct task *task, int map,
    const struct probe_code *code)
{
	struct map_entry mapped = { .start = code->start,
		.end = code->end,
		.offset = code->offset,
		.path = code->path,
		.is_current = true };

	build_id_to_hex(mapped.build_id, code->id, code->id_size);
	if (code->path[0] == '\0' && code->id_size == 0)
		tasks_map(tasks, code->header.time, task, &mapped);
	else if (!is_there(task, &mapped))
		place_file(tasks, task, map, code, mapped);
	tasks_finish_exec(tasks, task, 0);
}
