/* SPDX-License-Identifier: BSD-2-Clause */
/* Makes the memory, and writes to its ring. */
#include <sys/mman.h>
#include <sys/resource.h>

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "shm.h"

/* Past that limit, a file that grows brings a signal that kills. */
static bool
may_grow_files(void)
{
	struct rlimit limit;

	errno = EFBIG;
	return (getrlimit(RLIMIT_FSIZE, &limit) == 0 &&
	    limit.rlim_cur >= (rlim_t)sizeof(struct probe_shm));
}

/* It is sealed, so that neither side can make the other fault. */
struct probe_shm *
shm_new(int *fd)
{
	void *shm = MAP_FAILED;

	*fd = memfd_create("pmcprobe", MFD_CLOEXEC | MFD_ALLOW_SEALING);
	if (*fd >= 0 && may_grow_files() &&
	    ftruncate(*fd, sizeof(struct probe_shm)) == 0 &&
	    fcntl(*fd, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW) == 0)
		shm = mmap(NULL, sizeof(struct probe_shm),
		    PROT_READ | PROT_WRITE, MAP_SHARED, *fd, 0);
	return (shm == MAP_FAILED ? NULL : shm);
}

void
shm_free(struct probe_shm *shm)
{
	if (shm != NULL)
		munmap(shm, sizeof(*shm));
}

static void
put_word(struct probe_shm *shm, uint64_t place, const void *message,
    size_t index, memory_order order)
{
	uint64_t word;

	memcpy(&word, (const char *)message + index * sizeof(word),
	    sizeof(word));
	atomic_store_explicit(&shm->ring[(place + index) % PROBE_RING_WORDS],
	    word, order);
}

bool
shm_post(struct probe_shm *shm, struct probe_header *message, size_t size)
{
	uint32_t words = (size + sizeof(uint64_t) - 1) / sizeof(uint64_t);
	uint64_t place = shm->head;

	do {
		if (place + words > shm->tail + PROBE_RING_WORDS)
			return (false);
	} while (!atomic_compare_exchange_weak(&shm->head, &place,
	    place + words));
	message->words = words;
	for (uint32_t i = 1; i < words; i++)
		put_word(shm, place, message, i, memory_order_relaxed);
	put_word(shm, place, message, 0, memory_order_release);
	return (true);
}
