/* Opens a log, and turns its faults into messages and statuses. */
#include <string.h>
#include <unistd.h>

#include "input.h"
#include "message.h"

#define FLAWS_SHOWN 10

static int
status_of(enum pmclog_fault fault)
{
	switch (fault) {
	case PMCLOG_FAULT_NONE:
	case PMCLOG_FAULT_CUT_SHORT:
	case PMCLOG_FAULT_UNKNOWN_TYPE:
	case PMCLOG_FAULT_UNKNOWN_MINOR:
		return (EX_OK);
	case PMCLOG_FAULT_MEMORY:
		return (EX_OSERR);
	case PMCLOG_FAULT_OPEN:
		return (EX_NOINPUT);
	case PMCLOG_FAULT_READ:
	case PMCLOG_FAULT_SPOOL:
	case PMCLOG_FAULT_SPOOL_LIMIT:
	case PMCLOG_FAULT_CHANGED:
		return (EX_IOERR);
	default:
		return (EX_DATAERR);
	}
}

int
input_fail(const struct input *input, const struct pmclog_error *error)
{
	char text[256];

	if (error->fault == PMCLOG_FAULT_NONE)
		return (EX_OK);
	return (fail(status_of(error->fault), "%s: %s", input->name,
	    pmclog_error_text(error, text, sizeof(text))));
}

int
input_open(struct input *input, const char *path)
{
	struct pmclog_error error;

	*input = (struct input){ path };
	if (strcmp(path, "-") != 0) {
		stat(path, &input->status);
		input->log = pmclog_file_open(path, &error);
	} else if (!isatty(STDIN_FILENO)) {
		input->name = "standard input";
		fstat(STDIN_FILENO, &input->status);
		input->log = pmclog_file_fdopen(STDIN_FILENO, &error);
	} else {
		return (fail(EX_NOINPUT,
		    "standard input: is a terminal, not a log"));
	}
	return (input_fail(input, &error));
}

int
input_report_flaws(const struct input *input)
{
	const struct pmclog_error *flaw;
	int status = EX_OK;
	size_t count = 0;

	for (; (flaw = pmclog_file_flaw(input->log, count)) != NULL; count++) {
		if (count < FLAWS_SHOWN)
			input_fail(input, flaw);
		if (status == EX_OK)
			status = status_of(flaw->fault);
	}
	if (count > FLAWS_SHOWN)
		note("%s: and %zu more such flaws", input->name,
		    count - FLAWS_SHOWN);
	return (status);
}

void
input_close(struct input *input)
{
	pmclog_file_close(input->log);
}
