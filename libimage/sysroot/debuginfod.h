/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Downloads files by build id, through the client library of elfutils. That is
 * loaded only if DEBUGINFOD_URLS is set, and keeps its own cache.
 */
#pragma once

#include <stdbool.h>

enum download_kind {
	DOWNLOAD_EXECUTABLE,
	DOWNLOAD_DEBUG_FILE,
	DOWNLOAD_KINDS
};

/* All zero downloads nothing. Threads may share it. */
struct downloader {
	bool is_wanted;
	void *library; /* NULL if it is not installed */
	void *(*begin)(void);
	int (*find[DOWNLOAD_KINDS])(void *client, const unsigned char *id,
	    int id_size, char **path);
	void (*end)(void *client);
};

void downloader_init(struct downloader *downloader);

/*
 * Sets `*path`, which the caller frees, to the cached copy of the file with the
 * hex `build_id`. Returns 0, ENOENT if no server is set or has it, ENOSYS if
 * the library is not installed, or another errno value.
 */
int download(const struct downloader *downloader, enum download_kind kind,
    const char *build_id, char **path);

void downloader_release(struct downloader *downloader);
