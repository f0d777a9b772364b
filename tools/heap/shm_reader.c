/* SPDX-License-Identifier: BSD-2-Clause */
/* Copies each message out of the ring, and checks the copy. */
#include <sys/mman.h>
#include <sys/stat.h>

#include <errno.h>
#include <fcntl.h>
#include <stddef.h>
#include <string.h>

#include "shm_reader.h"

#define WORD sizeof(uint64_t)
#define REWIND_AT 8192

int
shm_reader_open(struct shm_reader *reader, int fd)
{
	int seals = fcntl(fd, F_GET_SEALS);
	struct stat status;
	void *shm;

	if (fd < 0)
		return (EMFILE);
	if (seals < 0 || (seals & F_SEAL_SHRINK) == 0 ||
	    fstat(fd, &status) != 0 ||
	    status.st_size != sizeof(struct probe_shm))
		return (EPROTO);
	shm = mmap(NULL, sizeof(struct probe_shm), PROT_READ | PROT_WRITE,
	    MAP_SHARED, fd, 0);
	if (shm == MAP_FAILED)
		return (errno);
	*reader = (struct shm_reader){ .shm = shm };
	return (0);
}

static _Atomic uint64_t *
word_at(const struct shm_reader *reader, size_t index)
{
	return (&reader->shm->ring[(reader->tail + index) % PROBE_RING_WORDS]);
}

static bool
has_sound_size(struct probe_header header)
{
	size_t size = (size_t)header.words * WORD;

	if (header.words > PROBE_RING_WORDS)
		return (false);
	if (header.kind == PROBE_BLOCK)
		return (size > offsetof(struct probe_block, pcs) &&
		    size <= sizeof(struct probe_block));
	if (header.kind == PROBE_FREE)
		return (size == sizeof(struct probe_free));
	return (header.kind == PROBE_CODE &&
	    size > offsetof(struct probe_code, path) &&
	    size <= sizeof(struct probe_code));
}

static bool
finish(struct message *message)
{
	size_t size = message->header.words * WORD;
	const struct probe_code *code = &message->code;

	if (message->header.kind == PROBE_BLOCK) {
		message->depth = (size - offsetof(struct probe_block, pcs)) /
		    WORD;
		message->block.thread[PROBE_NAME_SIZE - 1] = '\0';
		return (message->block.samples > 0);
	}
	if (message->header.kind == PROBE_FREE)
		return (true);
	return (code->start < code->end && code->id_size <= PROBE_ID_MAX &&
	    memchr(code->path, '\0',
		size - offsetof(struct probe_code, path)) != NULL);
}

/* A page that is read is given memory, so it does not look past the head. */
bool
shm_reader_next(struct shm_reader *reader, struct message *message)
{
	uint64_t word;

	if (reader->is_corrupt || reader->shm->head == reader->tail ||
	    (word = *word_at(reader, 0)) == 0)
		return (false);
	memcpy(message, &word, WORD);
	if ((reader->is_corrupt = !has_sound_size(message->header)))
		return (false);
	for (size_t i = 1; i < message->header.words; i++) {
		word = atomic_load_explicit(word_at(reader, i),
		    memory_order_relaxed);
		memcpy((char *)message + i * WORD, &word, WORD);
	}
	for (size_t i = 0; i < message->header.words; i++)
		atomic_store_explicit(word_at(reader, i), 0,
		    memory_order_relaxed);
	reader->shm->tail = reader->tail += message->header.words;
	reader->is_corrupt = !finish(message);
	return (!reader->is_corrupt);
}

/*
 * Until the tail follows, the probe has only the room that has just been read.
 */
void
shm_reader_rewind(struct shm_reader *reader)
{
	uint64_t head = reader->tail, place = head % PROBE_RING_WORDS;
	uint64_t start = head - place + PROBE_RING_WORDS;

	if (place >= REWIND_AT &&
	    atomic_compare_exchange_strong(&reader->shm->head, &head, start))
		reader->shm->tail = reader->tail = start;
}

void
shm_reader_close(struct shm_reader *reader)
{
	munmap(reader->shm, sizeof(*reader->shm));
}
