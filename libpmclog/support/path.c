/* SPDX-License-Identifier: BSD-2-Clause */
/* Takes paths apart. */
#include <stdlib.h>
#include <string.h>

#include "path.h"

const char *
path_name(const char *path)
{
	const char *slash = strrchr(path, '/');

	return (slash == NULL ? path : slash + 1);
}

bool
path_is_module(const char *path)
{
	size_t length = strlen(path);

	return (length > 3 && strcmp(path + length - 3, ".ko") == 0);
}

char *
path_directory(const char *path)
{
	const char *slash = strrchr(path, '/');

	return (slash == NULL ? strdup(".") : strndup(path, slash - path));
}

char *
path_without_slash(const char *path)
{
	size_t length = strlen(path);

	while (length > 0 && path[length - 1] == '/')
		length--;
	return (strndup(path, length));
}

/* Cleans path, and puts a slash before each component. */
static char *
rebuild(const char *path, bool is_absolute)
{
	char *clean = malloc(strlen(path) + 2);
	size_t end = 0, fixed = 0;

	if (clean == NULL)
		return (NULL);
	for (size_t length; *(path += strspn(path, "/")) != '\0';
	     path += length) {
		bool is_up = (length = strcspn(path, "/")) == 2 &&
		    strncmp(path, "..", 2) == 0;

		if (is_up && (is_absolute || end > fixed)) {
			while (end > fixed && clean[--end] != '/')
				continue;
		} else if (length > 1 || path[0] != '.') {
			clean[end++] = '/';
			memcpy(clean + end, path, length);
			end += length;
			fixed = is_up ? end : fixed;
		}
	}
	clean[end] = '\0';
	return (clean);
}

char *
path_clean(const char *path)
{
	char *clean = rebuild(path, path[0] == '/');

	if (clean != NULL && path[0] != '/' && clean[0] == '/')
		memmove(clean, clean + 1, strlen(clean));
	return (clean);
}

char *
path_tidy(const char *path)
{
	return (rebuild(path, true));
}

const char *
path_under(const char *path, const char *directory)
{
	size_t length = strlen(directory);

	if (strncmp(path, directory, length) != 0 ||
	    (path[length] != '/' && path[length] != '\0'))
		return (NULL);
	return (path + length);
}
