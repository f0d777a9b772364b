/* SPDX-License-Identifier: BSD-2-Clause */
/* Passes records from a reader to a format. One format is the log itself. */
#include <stdlib.h>

#include "libimage/select/sample_clock.h"
#include "libpmclog/support/error.h"
#include "libpmclog/support/threads/thread_pool.h"

#include "listing.h"
#include "namedpcs.h"
#include "render.h"

static void
render_all(struct outbuf *out, struct pmclog_reader *reader,
    const struct listing *listing, struct name_cache *cache)
{
	const struct pmclog_record *record;
	struct record_style style = listing->style;
	struct sample_clock clock = { 0 };

	style.cache = cache;
	while (out->error == 0 &&
	    (record = pmclog_reader_next(reader)) != NULL) {
		if (style.tasks != NULL && pmclog_is_sample(record) &&
		    !sample_clock_read(&clock, style.log, record,
			&style.seconds))
			outbuf_fail(out, ENOMEM);
		if (extract_has(listing->extract, record))
			listing->render(out, record, &style);
	}
	sample_clock_release(&clock);
}

/* Each worker renders a block in memory, and writes it when its turn comes. */
static bool
list_blocks(struct worker *worker, void *context)
{
	const struct listing *listing = context;
	struct outbuf block = { .fd = OUTBUF_IN_MEMORY };
	struct name_cache cache = { .places = { 0 } };
	struct pmclog_reader *reader;
	bool ok = true;

	while (ok && (reader = worker_next_block(worker)) != NULL) {
		render_all(&block, reader, listing, &cache);
		ok = worker_await_turn(worker) &&
		    outbuf_move(listing->out, &block);
	}
	name_cache_release(&cache);
	free(block.bytes);
	return (ok);
}

static struct pmclog_error
list_on_one_thread(const struct listing *listing, bool sorts)
{
	struct pmclog_reader *reader = pmclog_reader_new(listing->style.log);
	struct pmclog_error error = no_error();
	struct name_cache cache = { .places = { 0 } };

	if (reader == NULL)
		return (memory_error());
	if (sorts)
		pmclog_reader_sort(reader);
	render_all(listing->out, reader, listing, &cache);
	if (pmclog_reader_error(reader) != NULL)
		error = *pmclog_reader_error(reader);
	name_cache_release(&cache);
	pmclog_reader_free(reader);
	return (error);
}

struct pmclog_error
listing_in_file_order(const struct listing *listing, unsigned jobs)
{
	const struct pmclog_file *log = listing->style.log;

	if (listing->style.tasks != NULL && sample_clock_needs_order(log))
		return (list_on_one_thread(listing, false));
	return (workers_run(log, workers_count(log, jobs), list_blocks,
	    (void *)listing));
}

struct pmclog_error
listing_in_time_order(const struct listing *listing)
{
	return (list_on_one_thread(listing, true));
}

void
log_render(struct outbuf *out, const struct pmclog_record *record,
    const struct record_style *style)
{
	if (record->type == PMCLOG_TYPE_INITIALIZE) {
		const struct pmclog_part *part = pmclog_file_part(style->log,
		    record->part);

		if (part->header != NULL)
			outbuf_put(out, part->header, part->header_size);
	}
	outbuf_put(out, record->bytes, record->length);
}
