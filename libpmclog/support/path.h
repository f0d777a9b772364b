/* SPDX-License-Identifier: BSD-2-Clause */
/* Paths as text. Nothing here touches the file system. */
#pragma once

#include <stdbool.h>

/* The last component. */
const char *path_name(const char *path);

/* Whether path ends in .ko. */
bool path_is_module(const char *path);

/* These four return a string to free, or NULL if out of memory. */
char *path_directory(const char *path);	    /* empty for a file in / */
char *path_without_slash(const char *path); /* without trailing slashes */

/* Removes empty components, "." and "..", but for a leading relative "..". */
char *path_clean(const char *path);

/* As path_clean(), as if path were absolute. "/" gives an empty string. */
char *path_tidy(const char *path);

/* What follows directory in path, from the slash on; NULL if not under it. */
const char *path_under(const char *path, const char *directory);
