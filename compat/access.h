/* SPDX-License-Identifier: BSD-2-Clause */
/* Asks who can access a file, on FreeBSD and on Linux. */
#pragma once

#include <sys/types.h>
#ifdef __FreeBSD__
#include <sys/acl.h>
#include <sys/user.h>
#else
#include <sys/xattr.h>
#endif

#include <fcntl.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* Whether the file at `path` has an ACL that says more than its mode. */
static inline bool
host_has_acl(const char *path)
{
#ifdef __FreeBSD__
	acl_t acl = acl_get_file(path,
	    pathconf(path, _PC_ACL_NFS4) > 0 ? ACL_TYPE_NFS4 : ACL_TYPE_ACCESS);
	int is_trivial = 1;

	if (acl != NULL) {
		acl_is_trivial_np(acl, &is_trivial);
		acl_free(acl);
	}
	return (!is_trivial);
#else
	return (getxattr(path, "system.posix_acl_access", NULL, 0) > 0);
#endif
}

/*
 * The absolute path of the open file `fd`, to free; or NULL if unknown. FreeBSD
 * asks its name cache, which lacks a file that was opened with O_CREAT.
 */
static inline char *
host_path_of(int fd)
{
#if defined(__FreeBSD__) && defined(F_KINFO)
	struct kinfo_file file = { .kf_structsize = sizeof(file) };

	if (fcntl(fd, F_KINFO, &file) != 0 || file.kf_path[0] != '/')
		return (NULL);
	return (realpath(file.kf_path, NULL));
#else
	char link[32];

	snprintf(link, sizeof(link), "/proc/self/fd/%d", fd);
	return (realpath(link, NULL));
#endif
}
