/* SPDX-License-Identifier: BSD-2-Clause */
/* Loads libdebuginfod, and asks it for files. */
#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "debuginfod.h"

#define LIBRARY "libdebuginfod.so.1"

/* ISO C has no cast from a void pointer to a function pointer. */
static bool
look_up(void *library, const char *name, void *function)
{
	void *address = dlsym(library, name);

	memcpy(function, &address, sizeof(address));
	return (address != NULL);
}

/* The TLS libraries under it cannot be unloaded. */
void
downloader_init(struct downloader *downloader)
{
	const char *urls = getenv("DEBUGINFOD_URLS");
	void *library;

	*downloader = (struct downloader){ .is_wanted = urls != NULL &&
		    urls[strspn(urls, " ")] != '\0' };
	if (!downloader->is_wanted ||
	    (library = dlopen(LIBRARY, RTLD_NOW | RTLD_NODELETE)) == NULL)
		return;
	if (look_up(library, "debuginfod_begin", &downloader->begin) &&
	    look_up(library, "debuginfod_find_executable",
		&downloader->find[DOWNLOAD_EXECUTABLE]) &&
	    look_up(library, "debuginfod_find_debuginfo",
		&downloader->find[DOWNLOAD_DEBUG_FILE]) &&
	    look_up(library, "debuginfod_end", &downloader->end))
		downloader->library = library;
	else
		dlclose(library);
}

/* The id becomes part of a URL and of a path, so it must be only hex. */
int
download(const struct downloader *downloader, enum download_kind kind,
    const char *build_id, char **path)
{
	void *client;
	int fd;

	*path = NULL;
	if (!downloader->is_wanted || build_id[0] == '\0' ||
	    build_id[strspn(build_id, "0123456789abcdef")] != '\0')
		return (ENOENT);
	if (downloader->library == NULL)
		return (ENOSYS);
	if ((client = downloader->begin()) == NULL)
		return (ENOMEM);
	fd = downloader->find[kind](client, (const unsigned char *)build_id, 0,
	    path);
	downloader->end(client);
	if (fd < 0)
		return (-fd);
	close(fd);
	return (0);
}

void
downloader_release(struct downloader *downloader)
{
	if (downloader->library != NULL)
		dlclose(downloader->library);
}
