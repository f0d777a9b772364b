/* SPDX-License-Identifier: BSD-2-Clause */
/* Sorts spans by start, and links each to the span around it. */
#include "libpmclog/support/array.h"

#include "spans.h"

bool
spans_add(struct spans *spans, uint64_t start, uint64_t end, uint32_t item)
{
	struct span span = { .start = start, .end = end, .item = item };

	if (end <= start)
		return (true);
	return (spans->count < UINT32_MAX &&
	    ARRAY_ADD(spans->all, spans->count, &span));
}

static int
outermost_first(const void *left, const void *right)
{
	const struct span *a = left, *b = right;

	if (a->start != b->start)
		return (COMPARE(a->start, b->start));
	if (a->end != b->end)
		return (COMPARE(b->end, a->end));
	return (COMPARE(a->item, b->item));
}

/* Follows `outer` from `at` to the first span that ends after `address`. */
static uint32_t
skip_ended(const struct spans *spans, uint32_t at, uint64_t address)
{
	while (at > 0 && spans->all[at - 1].end <= address)
		at = spans->all[at - 1].outer;
	return (at);
}

void
spans_finish(struct spans *spans)
{
	for (size_t i = 1; i < spans->count; i++)
		if (outermost_first(&spans->all[i - 1], &spans->all[i]) > 0) {
			qsort(spans->all, spans->count, sizeof(struct span),
			    outermost_first);
			break;
		}
	for (uint32_t i = 0; i < spans->count; i++)
		spans->all[i].outer = skip_ended(spans, i, spans->all[i].end);
}

static uint32_t
count_started(const struct spans *spans, uint64_t address)
{
	size_t at;

	BISECT(at, 0, spans->count, spans->all[at].start <= address);
	return (at);
}

const struct span *
spans_find(const struct spans *spans, uint64_t address)
{
	uint32_t at = skip_ended(spans, count_started(spans, address), address);

	return (at == 0 ? NULL : &spans->all[at - 1]);
}

uint64_t
spans_next_start(const struct spans *spans, uint64_t address)
{
	uint32_t at = count_started(spans, address);

	return (at < spans->count ? spans->all[at].start : UINT64_MAX);
}

void
spans_release(struct spans *spans)
{
	free(spans->all);
	*spans = (struct spans){ 0 };
}
