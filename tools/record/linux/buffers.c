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
 * Of samples; sideband gets half. Both are halved until the user may lock them.
 */
#define SIZE_FIRST ((size_t)512 << 10)
#define SIZE_MIN ((size_t)32 << 10)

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
	attr.wakeup_watermark = size / 4;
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

int
buffers_map(struct buffers *buffers)
{
	int error = EPERM;

	buffers->cpus = sysconf(_SC_NPROCESSORS_CONF);
	buffers->sources = array_new(count_of(buffers) + 1,
	    sizeof(struct pollfd));
	if (buffers->sources == NULL ||
	    (buffers->all = array_new(count_of(buffers),
		 sizeof(struct buffer))) == NULL)
		return (fail_memory());
	for (size_t size = SIZE_FIRST; error == EPERM && size >= SIZE_MIN;
	     size /= 2) {
		size_t i = 0;

		while (i < count_of(buffers) &&
		    map_one(buffers, i, size >> i % 2))
			i++;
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

void
buffers_wait(struct buffers *buffers, int fd, int milliseconds)
{
	buffers->sources[count_of(buffers)] = (struct pollfd){ .fd = fd,
		.events = POLLIN };
	poll(buffers->sources, count_of(buffers) + 1, milliseconds);
}

/* The shortest record has a header, ids, a time and an event's id. */
static bool
make_room(struct buffers *buffers, size_t size)
{
	void *grown = array_reserve(buffers->queue, &buffers->room,
	    buffers->count + size / 32, sizeof(struct queued));

	if (grown == NULL)
		return (false);
	buffers->queue = grown;
	grown = array_reserve(buffers->bytes, &buffers->bytes_room,
	    buffers->size + size + sizeof(struct perf_event_header), 1);
	if (grown != NULL)
		buffers->bytes = grown;
	return (grown != NULL);
}

static const struct perf_event_header *
header_at(const struct buffers *buffers, size_t offset)
{
	return ((const void *)(buffers->bytes + offset));
}

/* Other records than samples end with their time and an event's id. */
static void
queue_records(struct buffers *buffers, size_t end, struct queued *last)
{
	while (buffers->size < end) {
		const struct perf_event_header *header = header_at(buffers,
		    buffers->size);

		last->offset = buffers->size;
		memcpy(&last->time,
		    (const char *)header +
			(header->type == PERF_RECORD_SAMPLE ?
				16 :
				header->size - 16),
		    sizeof(last->time));
		buffers->queue[buffers->count++] = *last;
		buffers->size += header->size;
	}
}

/*
 * The kernel tells of a loss only when it next writes there, which may be
 * never. So a sideband buffer that is found full counts as one that has lost
 * some.
 */
static bool
drain(struct buffers *buffers, size_t index)
{
	const struct perf_event_header gap = { .type = RECORD_GAP,
		.misc = 0,
		.size = sizeof(gap) };
	const struct buffer *buffer = &buffers->all[index];
	const uint8_t *data = (const uint8_t *)buffer->page + getpagesize();
	uint64_t head = __atomic_load_n(&buffer->page->data_head,
	    __ATOMIC_ACQUIRE);
	size_t size = head - buffer->page->data_tail;
	size_t start = buffer->page->data_tail % buffer->size;
	size_t first = MIN(size, buffer->size - start);
	struct queued last = { .cpu = index / 2, .is_sideband = index % 2 };

	if (size == 0)
		return (true);
	if (!make_room(buffers, size))
		return (false);
	memcpy(buffers->bytes + buffers->size, data + start, first);
	memcpy(buffers->bytes + buffers->size + first, data, size - first);
	__atomic_store_n(&buffer->page->data_tail, head, __ATOMIC_RELEASE);
	queue_records(buffers, buffers->size + size, &last);
	if (last.is_sideband && size + SIDEBAND_MAX > buffer->size) {
		memcpy(buffers->bytes + (last.offset = buffers->size), &gap,
		    sizeof(gap));
		buffers->queue[buffers->count++] = last;
		buffers->size += sizeof(gap);
	}
	return (true);
}

bool
buffers_drain(struct buffers *buffers)
{
	for (size_t i = 0; i < count_of(buffers); i++)
		if (!drain(buffers, i))
			return (false);
	return (true);
}

static int
by_offset(const void *left, const void *right)
{
	const struct queued *a = left, *b = right;

	return (COMPARE(a->offset, b->offset));
}

static int
by_time(const void *left, const void *right)
{
	const struct queued *a = left, *b = right;

	return (a->time != b->time ? COMPARE(a->time, b->time) :
				     by_offset(a, b));
}

void
buffers_deliver(struct buffers *buffers, uint64_t time,
    void (*take)(void *, const struct perf_event_header *,
	const struct queued *),
    void *context)
{
	struct queued *queue = buffers->queue;
	size_t done = 0;

	if (buffers->count == 0)
		return;
	qsort(queue, buffers->count, sizeof(*queue), by_time);
	for (; done < buffers->count && queue[done].time <= time; done++)
		take(context, header_at(buffers, queue[done].offset),
		    &queue[done]);
	buffers->count -= done;
	memmove(queue, queue + done, buffers->count * sizeof(*queue));
	qsort(queue, buffers->count, sizeof(*queue), by_offset);
	buffers->size = 0;
	for (size_t i = 0; i < buffers->count; i++) {
		size_t size = header_at(buffers, queue[i].offset)->size;

		memmove(buffers->bytes + buffers->size,
		    buffers->bytes + queue[i].offset, size);
		queue[i].offset = buffers->size;
		buffers->size += size;
	}
}

void
buffers_release(struct buffers *buffers)
{
	unmap_all(buffers);
	free(buffers->all);
	free(buffers->sources);
	free(buffers->queue);
	free(buffers->bytes);
}
