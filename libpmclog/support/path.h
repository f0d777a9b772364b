/* Paths as text. Nothing here asks the file system. */
#ifndef LIBPMCLOG_SUPPORT_PATH_H
#define LIBPMCLOG_SUPPORT_PATH_H

#include <stdbool.h>

/* The last part. */
const char *path_name(const char *path);

/* Whether it ends in .ko. */
bool path_is_module(const char *path);

/* These give a string to free, or NULL when memory runs out. */
char *path_directory(const char *path);	    /* empty for a file in / */
char *path_without_slash(const char *path); /* at its end */

/*
 * With no part that is empty or ".", and ".." only at a relative path's start.
 */
char *path_clean(const char *path);

/* The same, as if it began with a slash. / itself is empty. */
char *path_tidy(const char *path);

/* What follows a directory in a path, from the slash on, or NULL. */
const char *path_under(const char *path, const char *directory);

#endif
