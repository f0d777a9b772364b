/* Resolves a path one component at a time, so that it cannot leave its root. */
#include <sys/stat.h>

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "root.h"

#define LINKS_MAX 40

struct walk {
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

/* If the last component is a link, puts its target before the rest. */
static int
follow_link(struct walk *walk)
{
	char target[PATH_MAX];
	ssize_t length = readlink(walk->file, target, sizeof(target));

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

int
root_resolve(const char *root, const char *path, char file[PATH_MAX])
{
	struct walk walk = { .file = file };
	int error = 0;

	if (snprintf(file, PATH_MAX, "%s", root == NULL ? path : root) >=
		PATH_MAX ||
	    snprintf(walk.rest, PATH_MAX, "%s", path) >= PATH_MAX)
		return (ENAMETOOLONG);
	if (root == NULL)
		return (0);
	walk.length = walk.root_length = strlen(root);
	for (walk.next = walk.rest; *walk.next != '\0' && error == 0;)
		error = step(&walk);
	return (error);
}

int
root_open_regular(const char *file)
{
	struct stat status;

	if (stat(file, &status) != 0)
		return (-1);
	if (!S_ISREG(status.st_mode)) {
		errno = ENOEXEC;
		return (-1);
	}
	return (open(file, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY));
}
