/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Each buffer belongs to an idle event of the recorder's own, so that it lasts
 * whichever threads exit.
 */
#include <sys/mman.h>

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "libpmclog/support/array.h"
#include "tools/cli/message.h"

#include "buffers.h"
#include "events.h"

/*
 * Sizes of a CPU's buffer of samples. That of sideband has half, up to its own
 * limit. Both are halved until the user may lock them.
 */
#define SIZE_USUAL ((size_t)512 << 10)
#define SIZE_MIN ((size_t)32 << 10)
#define SIZE_LARGEST ((size_t)16 << 20)
#define SIZE_OF_ALL ((size_t)128 << 20) /* unless that is below the usual */
#define SIZE_OF_SIDEBAND (SIZE_USUAL / 2)

#define WORD sizeof(uint64_t)

/* Offsets in a sample. Other records end with their time and an event's id. */
#define SAMPLE_TIME 16
#define SAMPLE_CHAIN 32

/* No sideband record is longer than that of a mapping with the longest path. */
#define SIDEBAND_MAX (4096 + 256)

struct buffer {
	struct perf_event_mmap_page *page; /* or NULL */
	size_t size;			   /* of the data after it */
};

static size_t
count_of(const struct buffers *buffers)
{
	return ((size_t)2 * buffers->cpus);
}

int
buffers_fd(const struct buffers *buffers, unsigned cpu, bool is_sideband)
{
	return (buffers->sources[2 * cpu + is_sideband].fd);
}

static void
unmap_all(struct buffers *buffers)
{
	for (size_t i = 0; buffers->all != NULL && i < count_of(buffers); i++) {
		if (buffers->all[i].page == NULL)
			continue;
		munmap(buffers->all[i].page,
		    buffers->all[i].size + getpagesize());
		close(buffers->sources[i].fd);
		buffers->all[i].page = NULL;
	}
}

static bool
map_one(struct buffers *buffers, size_t index, size_t size)
{
	struct perf_event_attr attr = event_dummy();
	int fd, error;
	void *page;

	size = MAX(size, (size_t)getpagesize());
	attr.disabled = attr.watermark = 1;
	attr.wakeup_watermark = size / 8;
	if ((fd = event_open(&attr, 0, (int)(index / 2))) < 0)
		return (false);
	page = mmap(NULL, size + getpagesize(), PROT_READ | PROT_WRITE,
	    MAP_SHARED, fd, 0);
	if (page == MAP_FAILED) {
		error = errno;
		close(fd);
		errno = error;
		return (false);
	}
	buffers->all[index] = (struct buffer){ .page = page, .size = size };
	buffers->sources[index] = (struct pollfd){ .fd = fd, .events = POLLIN };
	return (true);
}

static size_t
first_size(unsigned cpus, uint64_t wanted)
{
	size_t size = SIZE_USUAL;

	while (size < wanted &&
	    2 * size <= MIN(SIZE_LARGEST, SIZE_OF_ALL / cpus))
		size *= 2;
	return (size);
}

int
buffers_map(struct buffers *buffers, uint64_t wanted)
{
	int error = EPERM;

	buffers->cpus = sysconf(_SC_NPROCESSORS_CONF);
	buffers->sources = array_new(count_of(buffers) + 1,
	    sizeof(struct pollfd));
	if (buffers->sources == NULL ||
	    (buffers->all = array_new(count_of(buffers),
		 sizeof(struct buffer))) == NULL)
		return (fail_memory());
	for (size_t size = first_size(buffers->cpus, wanted);
	     (error == EPERM || error == ENOMEM) && size >= SIZE_MIN;
	     size /= 2) {
		size_t sizes[] = { size, MIN(size / 2, SIZE_OF_SIDEBAND) },
		       i = 0;

		while (i < count_of(buffers) &&
		    map_one(buffers, i, sizes[i % 2]))
			i++;
		buffers->size = size;
		if (i == count_of(buffers))
			return (EX_OK);
		error = errno;
		unmap_all(buffers);
	}
	if (error == EPERM)
		return (fail(EX_NOPERM,
		    "cannot lock memory for the samples; stop other "
		    "recordings, or raise 'ulimit -l' or "
		    "kernel.perf_event_mlock_kb"));
	return (fail(EX_OSERR, "cannot map a buffer for the samples: %s",
	    strerror(error)));
}

bool
buffers_wait(struct buffers *buffers, int fd)
{
	struct pollfd *last = &buffers->sources[count_of(buffers)];

	*last = (struct pollfd){ .fd = fd, .events = POLLIN };
	poll(buffers->sources, count_of(buffers) + 1, -1);
	return (last->revents == 0);
}

/* `position` counts all bytes that the buffer has had. */
static void
copy_out(const struct buffer *buffer, uint64_t position, void *to, size_t size)
{
	const uint8_t *data = (const uint8_t *)buffer->page + getpagesize();
	size_t start = position % buffer->size;
	size_t first = MIN(size, buffer->size - start);

	memcpy(to, data + start, first);
	memcpy((uint8_t *)to + first, data, size - first);
}

static uint64_t
word_at(const struct buffer *buffer, uint64_t position)
{
	uint64_t word;

	copy_out(buffer, position, &word, WORD);
	return (word);
}

/*
 * After its chain, a sample may have an ABI, registers if that is not 0, the
 * room for its stack, that room, and the number of bytes in it. Most stacks
 * leave most of the room empty.
 */
static size_t
used_size(const struct buffer *buffer, uint64_t position, size_t size)
{
	size_t used = SAMPLE_CHAIN + WORD +
	    WORD * word_at(buffer, position + SAMPLE_CHAIN);

	if (used >= size || word_at(buffer, position + used) == 0)
		return (size);
	used += WORD * (2 + __builtin_popcount(SAMPLED_REGISTERS));
	if (used >= size)
		return (size);
	return (used +
	    MIN(word_at(buffer, position + size - WORD), size - used));
}

/* Adds a record with room for `header` and its body, or returns NULL. */
static void *
add_record(struct buffers *buffers, struct perf_records *records,
    struct perf_record record, struct perf_event_header header)
{
	struct perf_record *all = array_reserve(records->all, &records->room,
	    records->count, sizeof(*all));

	if (all == NULL)
		return (NULL);
	records->all = all;
	if ((record.header = malloc(header.size)) == NULL)
		return (NULL);
	*record.header = header;
	record.serial = buffers->copied++;
	all[records->count++] = record;
	records->bytes += sizeof(record) + header.size;
	return (record.header + 1);
}

/*
 * The kernel tells of a loss only when it next writes there, which may be
 * never. So a sideband buffer that is found full counts as one that has lost
 * some.
 */
static bool
drain(struct buffers *buffers, size_t index, struct perf_records *records)
{
	const struct perf_event_header gap = { .type = RECORD_GAP,
		.size = sizeof(gap) };
	const struct buffer *buffer = &buffers->all[index];
	uint64_t head = __atomic_load_n(&buffer->page->data_head,
	    __ATOMIC_ACQUIRE);
	uint64_t tail = buffer->page->data_tail;
	struct perf_record record = { .cpu = index / 2,
		.is_sideband = index % 2 };
	bool was_full = head - tail + SIDEBAND_MAX > buffer->size;

	while (tail != head) {
		struct perf_event_header header;
		size_t size;
		void *body;

		copy_out(buffer, tail, &header, sizeof(header));
		size = header.size;
		if (header.type == PERF_RECORD_SAMPLE)
			header.size = used_size(buffer, tail, size);
		record.time = word_at(buffer,
		    tail +
			(header.type == PERF_RECORD_SAMPLE ? SAMPLE_TIME :
							     size - 2 * WORD));
		if ((body = add_record(buffers, records, record, header)) ==
		    NULL)
			return (false);
		copy_out(buffer, tail + sizeof(header), body,
		    header.size - sizeof(header));
		tail += size;
		__atomic_store_n(&buffer->page->data_tail, tail,
		    __ATOMIC_RELEASE);
	}
	return (!record.is_sideband || !was_full ||
	    add_record(buffers, records, record, gap) != NULL);
}

bool
buffers_drain(struct buffers *buffers, struct perf_records *records)
{
	for (size_t i = 0; i < count_of(buffers); i++)
		if (!drain(buffers, i, records))
			return (false);
	return (true);
}

void
buffers_release(struct buffers *buffers)
{
	unmap_all(buffers);
	free(buffers->all);
	free(buffers->sources);
}
