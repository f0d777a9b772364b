/* Feeds a stream, and goes on past what it can. */
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "libpmclog/stream/stream.h"

#include "stream_input.h"
#include "tools/cli/message.h"

#define READ_SIZE 65536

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
stream_input_open(struct stream_input *intake, const struct input *input)
{
	*intake = (struct stream_input){ .input = input,
		.stream = pmclog_open(PMCLOG_FD_NONE) };
	return (intake->stream == NULL ? fail_memory() : EX_OK);
}

void
stream_input_fail(struct stream_input *intake, struct pmclog_error error)
{
	if (error.fault == PMCLOG_FAULT_NONE)
		return;
	if (intake->error.fault == PMCLOG_FAULT_NONE)
		intake->error = error;
	intake->has_ended = true;
}

static void
add_flaw(struct stream_input *intake, struct pmclog_error flaw)
{
	if (flaw.fault != PMCLOG_FAULT_NONE &&
	    intake->flaw_count++ < STREAM_FLAWS_MAX)
		intake->flaws[intake->flaw_count - 1] = flaw;
	intake->has_damage |= flaw.fault != PMCLOG_FAULT_NONE &&
	    flaw.fault != PMCLOG_FAULT_CUT_SHORT;
}

static void
take_fault(struct stream_input *intake, struct pmclog_error error)
{
	enum pmclog_fault fault = error.fault;
	bool has_log = pmclog_stream_part(intake->stream) != NULL;
	bool goes_on = fault == PMCLOG_FAULT_DAMAGE ||
	    (fault == PMCLOG_FAULT_VERSION && has_log);
	bool is_last_flaw = fault == PMCLOG_FAULT_CUT_SHORT ||
	    fault == PMCLOG_FAULT_COMPRESSION;

	intake->has_ended |= !goes_on;
	if (goes_on || (is_last_flaw && has_log))
		add_flaw(intake, error);
	else
		stream_input_fail(intake, error);
}

static void
read_more(struct stream_input *intake)
{
	char bytes[READ_SIZE];
	ssize_t got = read(STDIN_FILENO, bytes, sizeof(bytes));

	if (got < 0 && errno != EAGAIN && errno != EINTR)
		stream_input_fail(intake,
		    (struct pmclog_error){ .fault = PMCLOG_FAULT_READ,
			.errnum = errno,
			.offset = intake->offset });
	if (got < 0)
		return;
	intake->offset += got;
	intake->is_dry = got == 0;
	if (pmclog_feed(intake->stream, got == 0 ? NULL : bytes, (int)got) != 0)
		stream_input_fail(intake,
		    (struct pmclog_error){ .fault = PMCLOG_FAULT_MEMORY });
}

void
stream_input_step(struct stream_input *intake,
    bool (*take)(void *, const struct pmclog_record *,
	const struct pmclog_part *),
    void *context)
{
	const struct pmclog_record *record;

	if (!intake->has_more)
		read_more(intake);
	for (int i = 0; i < RECORDS_IN_A_STEP && !intake->has_ended; i++) {
		enum pmclog_state state = pmclog_stream_next(intake->stream,
		    &record);

		add_flaw(intake, stream_take_cut(intake->stream));
		intake->has_more = state == PMCLOG_OK || state == PMCLOG_ERROR;
		if (!intake->has_more && !intake->is_dry)
			break;
		if (state != PMCLOG_OK)
			take_fault(intake,
			    *pmclog_stream_error(intake->stream));
		else if (!take(context, record,
			     pmclog_stream_part(intake->stream)))
			stream_input_fail(intake,
			    (struct pmclog_error){
				.fault = PMCLOG_FAULT_MEMORY });
	}
}

void
stream_input_report(struct stream_input *intake, bool is_last)
{
	while (intake->flaws_reported < intake->flaw_count &&
	    intake->flaws_reported < STREAM_FLAWS_MAX)
		input_fail(intake->input,
		    &intake->flaws[intake->flaws_reported++]);
	if (is_last && intake->flaw_count > STREAM_FLAWS_MAX)
		note("%s: and %zu more such problems", intake->input->name,
		    intake->flaw_count - STREAM_FLAWS_MAX);
}

int
stream_input_close(struct stream_input *intake)
{
	int status = input_fail(intake->input, &intake->error);

	pmclog_close(intake->stream);
	return (status == EX_OK && intake->has_damage ? EX_DATAERR : status);
}
