/* SPDX-License-Identifier: BSD-2-Clause */
/* Feeds a stream, and goes on past what it can. */
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "libpmclog/stream/stream.h"
#include "libpmclog/support/error.h"
#include "tools/cli/message.h"

#include "stream_input.h"

/* So that keys and signals are answered however far a read decompresses. */
#define RECORDS_IN_A_STEP 20000

int
stream_input_redirect(const struct input *input, int flags)
{
	int fd = open(input->name, O_RDONLY | flags);

	if (fd < 0 || dup2(fd, STDIN_FILENO) < 0)
		return (input_fail(input,
		    &(struct pmclog_error){ .fault = PMCLOG_FAULT_OPEN,
			.errnum = errno }));
	if (fd != STDIN_FILENO)
		close(fd);
	return (EX_OK);
}

int
stream_input_open(struct stream_input *incoming, const struct input *input)
{
	*incoming = (struct stream_input){ .input = input,
		.stream = pmclog_open(PMCLOG_FD_NONE),
		.source.fd = STDIN_FILENO };
	return (incoming->stream == NULL ? fail_memory() : EX_OK);
}

void
stream_input_fail(struct stream_input *incoming, struct pmclog_error error)
{
	if (!is_error(error))
		return;
	if (!is_error(incoming->error))
		incoming->error = error;
	incoming->has_ended = true;
}

static void
add_flaw(struct stream_input *incoming, struct pmclog_error flaw)
{
	if (is_error(flaw) && incoming->flaw_count++ < STREAM_FLAWS_MAX)
		incoming->flaws[incoming->flaw_count - 1] = flaw;
	incoming->has_damage |= is_error(flaw) &&
	    flaw.fault != PMCLOG_FAULT_CUT_SHORT;
}

static void
take_fault(struct stream_input *incoming, struct pmclog_error error)
{
	enum fault_effect effect = feed_effect_of(incoming->stream,
	    error.fault);

	incoming->has_ended |= effect != FLAW_GOES_ON;
	if (effect != FAULT_ENDS)
		add_flaw(incoming, error);
	else
		stream_input_fail(incoming, error);
}

static void
read_more(struct stream_input *incoming)
{
	struct pmclog_error error = feed_read(incoming->stream,
	    &incoming->source);

	if (error.fault != PMCLOG_FAULT_AGAIN)
		stream_input_fail(incoming, error);
}

void
stream_input_step(struct stream_input *incoming,
    bool (*take)(void *, const struct pmclog_record *,
	const struct pmclog_part *),
    void *context)
{
	const struct pmclog_record *record;

	if (!incoming->has_more)
		read_more(incoming);
	for (int i = 0; i < RECORDS_IN_A_STEP && !incoming->has_ended; i++) {
		enum pmclog_state state = pmclog_stream_next(incoming->stream,
		    &record);

		add_flaw(incoming, stream_pop_cut(incoming->stream));
		incoming->has_more = state == PMCLOG_OK ||
		    state == PMCLOG_ERROR;
		if (!incoming->has_more && !incoming->source.is_dry)
			break;
		if (state != PMCLOG_OK)
			take_fault(incoming,
			    *pmclog_stream_error(incoming->stream));
		else if (!take(context, record,
			     pmclog_stream_part(incoming->stream)))
			stream_input_fail(incoming, memory_error());
	}
}

void
stream_input_report(struct stream_input *incoming, bool is_last)
{
	while (incoming->flaws_reported < incoming->flaw_count &&
	    incoming->flaws_reported < STREAM_FLAWS_MAX)
		input_fail(incoming->input,
		    &incoming->flaws[incoming->flaws_reported++]);
	if (is_last && incoming->flaw_count > STREAM_FLAWS_MAX)
		note("%s: and %zu more such problems", incoming->input->name,
		    incoming->flaw_count - STREAM_FLAWS_MAX);
}

int
stream_input_close(struct stream_input *incoming)
{
	int status = input_fail(incoming->input, &incoming->error);

	pmclog_close(incoming->stream);
	return (status == EX_OK && incoming->has_damage ? EX_DATAERR : status);
}
