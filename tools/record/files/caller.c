/* SPDX-License-Identifier: BSD-2-Clause */
/* Reads what sudo leaves in the environment, and changes ids. */
#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <pwd.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "caller.h"

static bool
scan_id(const char *text, unsigned long long *id)
{
	char *end;

	*id = strtoull(text, &end, 10);
	return (isdigit((unsigned char)text[0]) && *end == '\0' &&
	    *id < UINT32_MAX);
}

int
caller_find(struct caller *caller)
{
	const char *user = getenv("SUDO_UID"), *group = getenv("SUDO_GID");
	const struct passwd *entry;
	unsigned long long uid, gid;

	*caller = (struct caller){ .is_other = false,
		.uid = geteuid(),
		.gid = getegid() };
	if (geteuid() != 0 || user == NULL)
		return (0);
	if (!scan_id(user, &uid))
		return (EINVAL);
	if (group == NULL && (entry = getpwuid(uid)) != NULL)
		gid = entry->pw_gid;
	else if (group == NULL || !scan_id(group, &gid))
		return (EINVAL);
	if (uid != 0)
		*caller = (struct caller){ .is_other = true,
			.uid = uid,
			.gid = gid };
	return (0);
}

static int
take_groups(const struct caller *caller)
{
	const struct passwd *entry = getpwuid(caller->uid);

	return (entry != NULL ? initgroups(entry->pw_name, caller->gid) :
				setgroups(1, &caller->gid));
}

int
caller_become(const struct caller *caller)
{
	const struct passwd *entry;

	if (!caller->is_other)
		return (0);
	if (take_groups(caller) != 0 || setgid(caller->gid) != 0 ||
	    setuid(caller->uid) != 0)
		return (errno);
	if ((entry = getpwuid(caller->uid)) != NULL &&
	    (setenv("HOME", entry->pw_dir, 1) != 0 ||
		setenv("USER", entry->pw_name, 1) != 0 ||
		setenv("LOGNAME", entry->pw_name, 1) != 0))
		return (errno);
	return (0);
}

static bool
borrow_rights(const struct caller *caller)
{
	return (take_groups(caller) == 0 && setegid(caller->gid) == 0 &&
	    seteuid(caller->uid) == 0);
}

/* Root needs none of its own groups back. A success keeps errno. */
static bool
restore_rights(gid_t own)
{
	int error = errno;

	if (seteuid(0) != 0 || setegid(own) != 0)
		return (false);
	errno = error;
	return (true);
}

int
caller_open(const struct caller *caller, const char *path, int flags,
    mode_t mode)
{
	gid_t own = getegid();
	int fd, error;

	if (!caller->is_other)
		return (open(path, flags, mode));
	fd = borrow_rights(caller) ? open(path, flags, mode) : -1;
	if (restore_rights(own))
		return (fd);
	error = errno;
	if (fd >= 0)
		close(fd);
	errno = error;
	return (-1);
}

int
caller_move(const struct caller *caller, const char *path, const char *to)
{
	gid_t own = getegid();
	int result = -1;

	if (!caller->is_other || borrow_rights(caller))
		result = to == NULL ? unlink(path) : rename(path, to);
	return (!caller->is_other || restore_rights(own) ? result : -1);
}
