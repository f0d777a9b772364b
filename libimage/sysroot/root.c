/* SPDX-License-Identifier: BSD-2-Clause */
/* Resolves a path one component at a time, so that it cannot leave its root. */
#include <sys/stat.h>

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "libpmclog/support/path.h"

#include "root.h"
#include "tarball.h"

#define LINKS_MAX 40

struct walk {
	const struct root *root;
	char *file;	    /* what has been resolved */
	size_t root_length; /* the part of it that stays */
	size_t length;
	int links;
	char *next; /* in rest */
	char rest[PATH_MAX];
};

static void
cut(struct walk *walk, size_t length)
{
	walk->length = length;
	walk->file[length] = '\0';
}

static void
go_up(struct walk *walk)
{
	const char *slash = strrchr(walk->file + walk->root_length, '/');

	if (slash != NULL)
		cut(walk, slash - walk->file);
}

static ssize_t
read_link(const struct walk *walk, char *target, size_t size)
{
	if (walk->root->tarball == NULL)
		return (readlink(walk->file, target, size));
	return (tarball_read_link(walk->root->tarball,
	    walk->file + walk->root_length, target, size));
}

/* If the last component is a link, puts its target before the rest. */
static int
follow_link(struct walk *walk)
{
	char target[PATH_MAX];
	ssize_t length = read_link(walk, target, sizeof(target));

	if (length < 0)
		return (errno == EINVAL ? 0 : errno);
	if (++walk->links > LINKS_MAX)
		return (ELOOP);
	if (length + strlen(walk->next) >= sizeof(target))
		return (ENAMETOOLONG);
	memcpy(target + length, walk->next, strlen(walk->next) + 1);
	walk->next = memcpy(walk->rest, target, sizeof(target));
	if (target[0] == '/')
		cut(walk, walk->root_length);
	else
		go_up(walk);
	return (0);
}

static int
step(struct walk *walk)
{
	const char *name = walk->next + strspn(walk->next, "/");
	size_t length = strcspn(name, "/");

	walk->next += name - walk->next + length;
	if (length == 0 || (length == 1 && name[0] == '.'))
		return (0);
	if (length == 2 && name[0] == '.' && name[1] == '.') {
		go_up(walk);
		return (0);
	}
	if (walk->length + 1 + length >= PATH_MAX)
		return (ENAMETOOLONG);
	walk->file[walk->length] = '/';
	memcpy(walk->file + walk->length + 1, name, length);
	cut(walk, walk->length + 1 + length);
	return (follow_link(walk));
}

/* Gives the root's name and then the path within it, with links followed. */
static int
resolve(const struct root *root, const char *path, char file[PATH_MAX])
{
	struct walk walk = { .root = root, .file = file };
	int error = 0;

	if (snprintf(file, PATH_MAX, "%s", root == NULL ? path : root->name) >=
		PATH_MAX ||
	    snprintf(walk.rest, PATH_MAX, "%s", path) >= PATH_MAX)
		return (ENAMETOOLONG);
	if (root == NULL)
		return (0);
	walk.length = walk.root_length = strlen(root->name);
	for (walk.next = walk.rest; *walk.next != '\0' && error == 0;)
		error = step(&walk);
	return (error);
}

int
root_find(const struct root *root, const char *path, struct blob *blob)
{
	char file[PATH_MAX] = "";
	int error = resolve(root, path, file);

	*blob = (struct blob){ .name = strdup(file) };
	if (blob->name == NULL)
		return (ENOMEM);
	if (error != 0)
		return (error);
	if (root == NULL || root->tarball == NULL)
		return (blob_stat(blob));
	blob->is_member = blob->is_mappable = true;
	return (tarball_find(root->tarball, file + strlen(root->name),
	    &blob->bytes));
}

int
root_check_directory(const struct root *root, const char *path)
{
	char file[PATH_MAX];
	int error = resolve(root, path, file);
	struct stat status;

	if (error != 0)
		return (error);
	if (root != NULL && root->tarball != NULL)
		return (tarball_has_directory(root->tarball,
			    file + strlen(root->name)) ?
			0 :
			ENOENT);
	if (stat(file[0] == '\0' ? "/" : file, &status) != 0)
		return (errno);
	return (S_ISDIR(status.st_mode) ? 0 : ENOTDIR);
}

int
root_open(struct root *root, const char *path, const char *copies)
{
	int error = root_check_directory(NULL, path);

	*root = (struct root){ .name = path_without_slash(path) };
	if (root->name == NULL)
		return (ENOMEM);
	return (error == ENOTDIR ? tarball_open(&root->tarball, path, copies) :
				   error);
}

void
root_release(struct root *root)
{
	tarball_free(root->tarball);
	free(root->name);
}
