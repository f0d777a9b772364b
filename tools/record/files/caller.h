/* SPDX-License-Identifier: BSD-2-Clause */
/* The user who ran the recorder through sudo. Functions return errno values. */
#pragma once

#include <sys/types.h>

#include <stdbool.h>

struct caller {
	bool is_other; /* than the recorder, which is root */
	uid_t uid;
	gid_t gid;
};

/* EINVAL means that SUDO_UID or SUDO_GID is no id. */
int caller_find(struct caller *caller);

/* Switches to that user for good, with their groups, HOME and name. */
int caller_become(const struct caller *caller);

/* As open(2) with that user's rights. Returns a descriptor, or -1. */
int caller_open(const struct caller *caller, const char *path, int flags,
    mode_t mode);

/* As rename(2) with that user's rights, or as unlink(2) if `to` is NULL. */
int caller_move(const struct caller *caller, const char *path, const char *to);
