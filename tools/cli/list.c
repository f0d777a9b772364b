/* Takes a log's records to the output, and reports what went wrong. */
#include <unistd.h>

#include "tools/formats/listing.h"

#include "list.h"
#include "message.h"
#include "output.h"

static int
list(const struct input *input, const struct format *format,
    const struct options *options)
{
	struct pmclog_error error;
	struct output output;
	int status = output_open(&output, options->output, input);

	if (status != EX_OK)
		return (status);
	error = listing_write(&output.text, input->log, format,
	    &(struct style){ .for_terminal = isatty(output.text.fd) },
	    options->jobs);
	status = output_close(&output, error.fault == PMCLOG_FAULT_NONE);
	if (status == EX_OK)
		status = input_fail(input, &error);
	return (status == EX_OK ? input_report_flaws(input) : status);
}

int
list_records(const char *log, const char *format, const struct options *options)
{
	struct input input;
	int status = input_open(&input, log);

	if (status != EX_OK)
		return (status);
	status = list(&input, format_called(format), options);
	input_close(&input);
	return (status);
}
