/* Each worker renders a block in memory, and writes it when its turn comes. */
#include <stdlib.h>

#include "tools/profile/workers.h"

#include "listing.h"

struct listing {
	struct text *out;
	render_function *render;
	const struct style *style;
};

static bool
list_blocks(struct worker *worker, void *context)
{
	const struct listing *listing = context;
	struct text block = { TEXT_IN_MEMORY };
	const struct pmclog_record *record;
	struct pmclog_reader *reader;
	bool ok = true;

	while (ok && (reader = worker_next_block(worker)) != NULL) {
		while ((record = pmclog_reader_next(reader)) != NULL)
			listing->render(&block, record, listing->style);
		ok = worker_await_turn(worker) &&
		    text_move(listing->out, &block);
	}
	free(block.bytes);
	return (ok);
}

struct pmclog_error
listing_write(struct text *out, const struct pmclog_file *log,
    const struct format *format, const struct style *style, unsigned jobs)
{
	struct listing listing = { out, format->render, style };

	return (workers_run(log, workers_count(log, jobs), list_blocks,
	    &listing));
}
