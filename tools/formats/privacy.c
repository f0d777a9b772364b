/* SPDX-License-Identifier: BSD-2-Clause */
/* Works out who can read a file, from its mode and from its directories. */
#include <sys/stat.h>

#include <string.h>

#include "compat/access.h"
#include "libimage/image/set.h"

#include "privacy.h"

/* Who has access, besides this user. */
struct readers {
	enum {
		READERS_NONE,
		READERS_GROUP,
		READERS_ALL
	} kind;
	gid_t group;
};

/*
 * Who the inputs' own modes admit, and who can enter their directories. They
 * are kept apart since an output may lie in a directory that is just as closed.
 */
static struct readers by_mode = { .kind = READERS_ALL };
static struct readers by_directory = { .kind = READERS_ALL };

static bool
includes(struct readers wide, struct readers narrow)
{
	if (wide.kind == READERS_GROUP && narrow.kind == READERS_GROUP)
		return (wide.group == narrow.group);
	return (wide.kind >= narrow.kind);
}

static struct readers
intersect(struct readers a, struct readers b)
{
	if (includes(a, b))
		return (b);
	return (includes(b, a) ? a : (struct readers){ .kind = READERS_NONE });
}

/* Who has a permission, which is given as S_IROTH or S_IXOTH. */
static struct readers
readers_of(const struct stat *status, mode_t permission)
{
	if ((status->st_mode & (permission << 3)) == 0)
		return ((struct readers){ .kind = READERS_NONE });
	return ((struct readers){
	    .kind = status->st_mode & permission ? READERS_ALL : READERS_GROUP,
	    .group = status->st_gid });
}

/* Those who can certainly enter a directory. */
static struct readers
surely_entering(const char *path)
{
	struct readers readers = { .kind = READERS_NONE };
	struct stat status;

	if (stat(path, &status) == 0)
		readers = readers_of(&status, S_IXOTH);
	if (readers.kind == READERS_GROUP && host_has_acl(path))
		readers.kind = READERS_NONE;
	return (readers);
}

/* Those who possibly can. Its owner always can, and may be someone else. */
static struct readers
possibly_entering(const char *path)
{
	struct stat status;

	if (stat(path, &status) != 0 || (status.st_mode & S_IXOTH) != 0 ||
	    (status.st_uid != geteuid() && status.st_uid != 0) ||
	    host_has_acl(path))
		return ((struct readers){ .kind = READERS_ALL });
	return (readers_of(&status, S_IXOTH));
}

/* Who can enter every directory above an absolute path, which it cuts up. */
static struct readers
reaching(char *path, struct readers (*entering)(const char *))
{
	struct readers readers = { .kind = READERS_ALL };

	for (char *slash; readers.kind != READERS_NONE &&
	     (slash = strrchr(path, '/')) != NULL && slash > path;) {
		*slash = '\0';
		readers = intersect(readers, entering(path));
	}
	return (readers);
}

/* The path is NULL if it is not known. */
static void
add_mode(const struct stat *status, const char *path)
{
	if (!S_ISREG(status->st_mode) || path == NULL || host_has_acl(path))
		by_mode.kind = READERS_NONE;
	by_mode = intersect(by_mode, readers_of(status, S_IROTH));
}

/* Takes the path, which is absolute and has no links, or is NULL. */
static void
add_input(const struct stat *status, char *path)
{
	add_mode(status, path);
	if (path != NULL && by_directory.kind != READERS_NONE)
		by_directory = intersect(by_directory,
		    reaching(path, surely_entering));
	free(path);
}

/* Whether `path` is in the same directory as at the last call. */
static bool
repeats_directory(const char *path)
{
	static char last[PATH_MAX];
	const char *slash = strrchr(path, '/');
	size_t length = slash == NULL ? 0 : (size_t)(slash + 1 - path);

	if (length == 0 || length >= sizeof(last))
		return (false);
	if (strncmp(last, path, length) == 0 && last[length] == '\0')
		return (true);
	memcpy(last, path, length);
	last[length] = '\0';
	return (false);
}

/* A file that has gone since it was read may have been private. */
void
privacy_add_file(const char *path)
{
	struct stat status;

	if (by_mode.kind == READERS_NONE)
		return;
	if (lstat(path, &status) == 0 && S_ISREG(status.st_mode) &&
	    repeats_directory(path))
		add_mode(&status, path);
	else if (stat(path, &status) == 0)
		add_input(&status, realpath(path, NULL));
	else
		by_mode.kind = READERS_NONE;
}

void
privacy_add_descriptor(int fd)
{
	struct stat status;

	if (fstat(fd, &status) == 0)
		add_input(&status, host_path_of(fd));
	else
		by_mode.kind = READERS_NONE;
}

void
privacy_add_images(struct pmcimage_set *images)
{
	if (images != NULL && by_mode.kind != READERS_NONE)
		set_visit_used_files(images, privacy_add_file);
}

/* With an ACL, the group's bits of a mode admit others too. */
mode_t
privacy_limit_mode(int fd, const char *name, mode_t mode)
{
	char *path = name != NULL ? realpath(name, NULL) : host_path_of(fd);
	bool has_plain_group = path != NULL && !host_has_acl(path);
	struct readers allowed = by_mode;
	struct stat status;

	if (path == NULL ||
	    !includes(by_directory, reaching(path, possibly_entering)))
		allowed = intersect(allowed, by_directory);
	free(path);
	if (allowed.kind == READERS_ALL)
		return (mode);
	if (allowed.kind == READERS_GROUP && has_plain_group &&
	    fstat(fd, &status) == 0 && status.st_gid == allowed.group)
		return (mode & ~(S_IWGRP | S_IRWXO));
	return (mode & ~(S_IRWXG | S_IRWXO));
}
