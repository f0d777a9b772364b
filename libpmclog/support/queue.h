/* SPDX-License-Identifier: BSD-2-Clause */
/* A first-in, first-out queue of bytes. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

/* All zero is an empty queue. Free `memory` at the end. */
struct queue {
	uint8_t *memory;
	size_t capacity;
	size_t start, size;
};

/* The oldest byte. queue_room() must have been called before. */
static inline uint8_t *
queue_head(const struct queue *queue)
{
	return (queue->memory + queue->start);
}

static inline void
queue_drop(struct queue *queue, size_t size)
{
	queue->start += size;
	queue->size -= size;
}

/* Room to append size bytes, or NULL. The caller adds to queue->size. */
static inline uint8_t *
queue_room(struct queue *queue, size_t size)
{
	size_t capacity = 2 * queue->size + size + 1;

	if (queue->capacity - queue->start - queue->size > size)
		return (queue_head(queue) + queue->size);
	if (queue->capacity < capacity) {
		uint8_t *memory = realloc(queue->memory, capacity);

		if (memory == NULL)
			return (NULL);
		queue->memory = memory;
		queue->capacity = capacity;
	}
	memmove(queue->memory, queue_head(queue), queue->size);
	queue->start = 0;
	return (queue->memory + queue->size);
}

/* Appends a copy of `bytes`. Returns false if out of memory. */
static inline bool
queue_put(struct queue *queue, const void *bytes, size_t size)
{
	uint8_t *room = queue_room(queue, size);

	if (room == NULL)
		return (false);
	memcpy(room, bytes, size);
	queue->size += size;
	return (true);
}
