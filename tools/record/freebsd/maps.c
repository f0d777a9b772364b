/*
 * Reads a copy of a map, in which each struct kinfo_vmentry ends with its path.
 */
#include <sys/param.h>
#include <sys/stat.h>
#include <sys/user.h>

#include <unistd.h>

#include "tools/record/maps.h"

void
maps_read(int fd, void (*take)(void *, const struct mapped *), void *context)
{
	const int least = offsetof(struct kinfo_vmentry, kve_path) + 1;
	struct kinfo_vmentry entry;

	for (off_t at = 0; pread(fd, &entry, sizeof(entry), at) >= least &&
	     entry.kve_structsize >= least;
	     at += entry.kve_structsize) {
		entry.kve_path[sizeof(entry.kve_path) - 1] = '\0';
		if (entry.kve_protection & KVME_PROT_EXEC)
			take(context,
			    &(struct mapped){ .start = entry.kve_start,
				.end = entry.kve_end,
				.offset = entry.kve_offset,
				.path = entry.kve_path,
				.inode = entry.kve_vn_fileid });
	}
}

/* A copy does not change. */
bool
maps_is_alive(int fd)
{
	struct stat status;

	return (fstat(fd, &status) == 0 && S_ISREG(status.st_mode));
}
