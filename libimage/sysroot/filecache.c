/* SPDX-License-Identifier: BSD-2-Clause */
/* Identifies files, and finds the directory of the cache. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "compat/clock.h"
#include "libpmclog/support/io.h"

#include "filecache.h"

bool
file_stamp_read(struct file_stamp *stamp, const struct blob *blob)
{
	struct pmclog_bytes bytes;
	uint32_t crc;
	bool ok;

	if (blob_open(blob, &bytes) != 0)
		return (false);
	if ((ok = io_crc32(bytes, &crc)))
		*stamp = (struct file_stamp){ .size = bytes.size,
			.inode = blob->inode,
			.changed = timespec_nanoseconds(blob->changed),
			.crc = crc };
	close(bytes.fd);
	return (ok);
}

bool
file_stamp_matches(const struct file_stamp *stamp, const struct blob *blob)
{
	struct file_stamp own;

	if (blob->bytes.size != stamp->size)
		return (false);
	/*
	 * Two builds have the same time if one was renamed over the other, or
	 * if times are whole seconds.
	 */
	if (blob->inode == stamp->inode &&
	    timespec_nanoseconds(blob->changed) == stamp->changed &&
	    blob->changed.tv_nsec != 0)
		return (true);
	return (file_stamp_read(&own, blob) && own.crc == stamp->crc);
}

struct cache_key
cache_key_of(const char *build_id, const struct file_stamp *stamp)
{
	struct cache_key key = { .text = "" };

	if (build_id[0] != '\0')
		snprintf(key.text, sizeof(key.text), "%s", build_id);
	else if (stamp->size != 0)
		snprintf(key.text, sizeof(key.text), "%08" PRIx64 "-%" PRIu64,
		    stamp->crc, stamp->size);
	return (key);
}

char *
cache_directory(void)
{
	const char *own = getenv("PMCKIT_CACHE"), *home = getenv("HOME");
	const char *caches = getenv("XDG_CACHE_HOME");
	char *path;
	int length;

	if (own != NULL)
		return (strdup(own));
	if (caches != NULL && caches[0] == '/')
		length = asprintf(&path, "%s/pmckit", caches);
	else if (home != NULL && home[0] == '/')
		length = asprintf(&path, "%s/.cache/pmckit", home);
	else
		return (strdup(""));
	return (length < 0 ? NULL : path);
}

bool
cache_is_private(const char *directory)
{
	struct stat status;

	return (stat(directory, &status) == 0 && S_ISDIR(status.st_mode) &&
	    status.st_uid == geteuid() &&
	    (status.st_mode & (S_IWGRP | S_IWOTH)) == 0);
}
