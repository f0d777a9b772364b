/* SPDX-License-Identifier: BSD-2-Clause */
/* Finds the very file that was mapped, and reads its headers once. */
#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>

#include "libimage/elf/elffile.h"
#include "libpmclog/support/array.h"

#include "binaries.h"

/* What Linux adds to such a path. With it, no reader finds a wrong file. */
#define DELETED " (deleted)"

#define UNUSED_MAX 1024

struct noted_id {
	struct cache_key key;
	UT_hash_handle hh;
	char path[];
};

/* In order: a container's file, ours, and two ways to one that has no path. */
enum way {
	WAY_ROOT,
	WAY_PATH,
	WAY_MAP_FILES,
	WAY_PROGRAM,
	WAY_COUNT
};

struct candidate {
	struct blob blob;
	char name[PATH_MAX + 64];
};

static size_t
stem_length(const char *path)
{
	size_t length = strlen(path), suffix = strlen(DELETED);

	return (length > suffix &&
		    strcmp(path + length - suffix, DELETED) == 0 ?
		length - suffix :
		length);
}

bool
map_entry_is_deleted(const struct map_entry *mapped)
{
	return (stem_length(mapped->path) < strlen(mapped->path));
}

bool
path_is_or_was(const char *shown, const char *path)
{
	return (stem_length(shown) == strlen(path) &&
	    strncmp(shown, path, strlen(path)) == 0);
}

static bool
stat_candidate(struct candidate *found, enum way way, int32_t pid,
    const struct map_entry *mapped)
{
	if (way == WAY_ROOT)
		snprintf(found->name, sizeof(found->name),
		    "/proc/%" PRId32 "/root%s", pid, mapped->path);
	else if (way == WAY_PATH)
		snprintf(found->name, sizeof(found->name), "%s", mapped->path);
	else if (way == WAY_MAP_FILES)
		snprintf(found->name, sizeof(found->name),
		    "/proc/%" PRId32 "/map_files/%" PRIx64 "-%" PRIx64, pid,
		    mapped->start, mapped->end);
	else
		snprintf(found->name, sizeof(found->name),
		    "/proc/%" PRId32 "/exe", pid);
	found->blob = (struct blob){ .name = found->name };
	return (blob_stat(&found->blob) == 0);
}

/* An overlay may set the high bits of an inode's number. */
static bool
find_candidate(struct candidate *found, enum way way, int32_t pid,
    const struct map_entry *mapped)
{
	return (stat_candidate(found, way, pid, mapped) &&
	    (mapped->build_id[0] != '\0' ||
		(mapped->is_current && way == WAY_ROOT) ||
		(uint32_t)found->blob.inode == (uint32_t)mapped->inode));
}

static void
read_by_build_id(struct binary *binary, int32_t pid,
    const struct map_entry *mapped)
{
	struct candidate candidate;

	memcpy(binary->build_id, mapped->build_id, sizeof(binary->build_id));
	for (enum way way = 0; way < WAY_COUNT; way++) {
		if (!find_candidate(&candidate, way, pid, mapped) ||
		    elf_read_layout(&candidate.blob, &binary->layout) != 0)
			continue;
		if (strcmp(binary->layout.build_id, mapped->build_id) == 0) {
			binary->source = strdup(candidate.name);
			return;
		}
		elf_layout_release(&binary->layout);
	}
}

static void
read_candidate(struct binary *binary, const struct candidate *found)
{
	int error = elf_read_layout(&found->blob, &binary->layout);

	binary->is_no_elf = error == ENOEXEC;
	if (error != 0)
		return;
	memcpy(binary->build_id, binary->layout.build_id,
	    sizeof(binary->build_id));
	if (binary->build_id[0] != '\0' ||
	    file_stamp_read(&binary->stamp, &found->blob))
		binary->source = strdup(found->name);
}

/*
 * Only a build id or a stamp can tell a file that was replaced from its
 * successor.
 */
static char *
path_to_log(const struct binary *binary, const char *path, bool is_at_path)
{
	char *logged;

	if (stem_length(path) + strlen(DELETED) >= LOG_WRITER_PATH_MAX - 128)
		return (strdup("unknown"));
	if (asprintf(&logged, "%.*s%s", (int)stem_length(path), path,
		is_at_path || binary->build_id[0] != '\0' ||
			binary->stamp.size != 0 ?
		    "" :
		    DELETED) < 0)
		return (NULL);
	return (logged);
}

static void
free_binary(struct binary *binary)
{
	elf_layout_release(&binary->layout);
	free(binary->path);
	free(binary->source);
	free(binary);
}

static void
drop_unused(struct binaries *binaries)
{
	struct binary *binary, *next, *all = binaries->all;

	if (HASH_COUNT(all) < binaries->limit)
		return;
	HASH_CLEAR(hh, binaries->all);
	for (binary = all; binary != NULL; binary = next) {
		next = binary->hh.next;
		if (binary->users == 0)
			free_binary(binary);
		else
			HASH_ADD_STR(binaries->all, key, binary);
	}
	binaries->limit = 2 * (size_t)HASH_COUNT(binaries->all) + UNUSED_MAX;
}

/* A file with no build id is known by where it is and when it was written. */
static struct binary *
new_binary(const struct map_entry *mapped, const struct blob *blob)
{
	size_t size = strlen(mapped->path) + BUILD_ID_MAX + 128;
	struct binary *binary = calloc(1, sizeof(*binary) + size);

	if (binary != NULL)
		snprintf(binary->key, size, "%s %jx %jx %jx.%lx %s",
		    mapped->build_id, (uintmax_t)blob->device,
		    (uintmax_t)blob->inode, (uintmax_t)blob->modified.tv_sec,
		    blob->modified.tv_nsec, mapped->path);
	return (binary);
}

struct binary *
binaries_find(struct binaries *binaries, int32_t pid,
    const struct map_entry *mapped)
{
	enum way way = mapped->build_id[0] == '\0' ? 0 : WAY_COUNT;
	struct binary *binary, *known;
	struct candidate found;

	while (way < WAY_COUNT && !find_candidate(&found, way, pid, mapped))
		way++;
	if (way == WAY_COUNT)
		found.blob = (struct blob){ 0 };
	if ((binary = new_binary(mapped, &found.blob)) == NULL)
		return (NULL);
	HASH_FIND_STR(binaries->all, binary->key, known);
	if (known != NULL) {
		free(binary);
		return (known);
	}
	if (mapped->build_id[0] != '\0')
		read_by_build_id(binary, pid, mapped);
	else if (way < WAY_COUNT)
		read_candidate(binary, &found);
	drop_unused(binaries);
	binary->id = ++binaries->last_id;
	binary->path = path_to_log(binary, mapped->path, way <= WAY_PATH);
	if (binary->path != NULL)
		HASH_ADD_STR(binaries->all, key, binary);
	if (HASH_ADDED(binary))
		return (binary);
	free_binary(binary);
	return (NULL);
}

static struct noted_id *
add_noted(struct binaries *binaries, const char *path)
{
	struct noted_id *noted = calloc(1, sizeof(*noted) + strlen(path) + 1);

	if (noted == NULL)
		return (NULL);
	memcpy(noted->path, path, strlen(path) + 1);
	HASH_ADD_STR(binaries->noted, path, noted);
	if (HASH_ADDED(noted))
		return (noted);
	free(noted);
	return (NULL);
}

void
binaries_note(struct binaries *binaries, struct log_writer *writer,
    uint64_t time, const struct binary *binary)
{
	struct pmclog_note note = { .kind = binary->stamp.size != 0 ?
		    PMCLOG_NOTE_FILE :
		    PMCLOG_NOTE_BUILD_ID,
		.count = binary->stamp.size,
		.inode = binary->stamp.inode,
		.changed = binary->stamp.changed,
		.crc = binary->stamp.crc,
		.text = binary->path };
	struct cache_key key = cache_key_of(binary->build_id, &binary->stamp);
	struct noted_id *noted;

	HASH_FIND_STR(binaries->noted, binary->path, noted);
	if (noted != NULL && strcmp(noted->key.text, key.text) == 0)
		return;
	if (++binaries->notes % NOTE_BUILD_ID_LIFE == 0) {
		HASH_RELEASE(binaries->noted, free);
		noted = NULL;
	}
	if (noted == NULL)
		noted = add_noted(binaries, binary->path);
	if (!log_writer_has_memory(writer, noted != NULL))
		return;
	noted->key = key;
	memcpy(note.word, binary->build_id, sizeof(binary->build_id));
	log_writer_note(writer, time, &note);
}

void
binaries_release(struct binaries *binaries)
{
	HASH_RELEASE(binaries->all, free_binary);
	HASH_RELEASE(binaries->noted, free);
}

static bool
open_if_same(const struct binary *binary, const struct blob *blob,
    struct elf_file *file)
{
	if (elf_file_open(file, blob) == 0 &&
	    (binary->build_id[0] == '\0' ?
		    file_stamp_matches(&binary->stamp, blob) :
		    strcmp(elf_read_notes(file).build_id, binary->build_id) ==
			0))
		return (true);
	elf_file_close(file);
	return (false);
}

/* The process through which it was first read may have exited. */
bool
binary_open(const struct binary *binary, int32_t pid, uint64_t start,
    uint64_t end, struct elf_file *file)
{
	struct map_entry mapped = { .start = start,
		.end = end,
		.path = binary->path };
	struct candidate found = { .blob.name = binary->source };

	*file = (struct elf_file){ .bytes.fd = -1 };
	if (binary->source == NULL)
		return (false);
	if (blob_stat(&found.blob) == 0 &&
	    open_if_same(binary, &found.blob, file))
		return (true);
	for (enum way way = 0; way < WAY_COUNT; way++)
		if (stat_candidate(&found, way, pid, &mapped) &&
		    open_if_same(binary, &found.blob, file))
			return (true);
	return (false);
}
