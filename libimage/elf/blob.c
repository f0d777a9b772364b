/* SPDX-License-Identifier: BSD-2-Clause */
/* Opens blobs, and notices a file that was replaced since it was found. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "blob.h"

static void
copy_status(struct blob *blob, const struct stat *status)
{
	blob->bytes = (struct pmclog_bytes){ .fd = -1,
		.offset = 0,
		.size = status->st_size };
	blob->device = status->st_dev;
	blob->inode = status->st_ino;
	blob->modified = status->st_mtim;
	blob->changed = status->st_ctim;
	blob->owner = status->st_uid;
}

int
blob_stat(struct blob *blob)
{
	struct stat status;

	if (stat(blob->name[0] == '\0' ? "/" : blob->name, &status) != 0)
		return (errno);
	copy_status(blob, &status);
	return (S_ISREG(status.st_mode) ? 0 : ENOEXEC);
}

bool
blob_equals(const struct blob *a, const struct blob *b)
{
	return (a->bytes.fd == b->bytes.fd &&
	    a->bytes.offset == b->bytes.offset &&
	    a->bytes.size == b->bytes.size && a->device == b->device &&
	    a->inode == b->inode && a->modified.tv_sec == b->modified.tv_sec &&
	    a->modified.tv_nsec == b->modified.tv_nsec);
}

bool
blob_is_unchanged(const struct blob *blob, int fd)
{
	struct blob now = { 0 };
	struct stat status;

	if (fstat(fd, &status) != 0)
		return (false);
	copy_status(&now, &status);
	return (S_ISREG(status.st_mode) && blob_equals(blob, &now));
}

int
blob_open(const struct blob *blob, struct pmclog_bytes *bytes)
{
	*bytes = blob->bytes;
	if (blob->name == NULL)
		return (ENOENT);
	if (blob->is_member)
		bytes->fd = fcntl(bytes->fd, F_DUPFD_CLOEXEC, 0);
	else
		bytes->fd = open(blob->name,
		    O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
	if (bytes->fd < 0)
		return (errno);
	if (blob->is_member || blob_is_unchanged(blob, bytes->fd))
		return (0);
	close(bytes->fd);
	bytes->fd = -1;
	return (ESTALE);
}

int
blob_open_growing(struct blob *blob, struct pmclog_bytes *bytes)
{
	int error = blob->name == NULL ? ENOENT : ESTALE;

	for (int i = 0; i < 100 && error == ESTALE; i++)
		if (blob->is_member || (error = blob_stat(blob)) == 0)
			error = blob_open(blob, bytes);
	return (error);
}

void
blob_release(struct blob *blob)
{
	free(blob->name);
	*blob = (struct blob){ 0 };
}
