/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Only the whole log is tied to the archive's images, so the extract is first
 * packed with what the whole log found. That draft still lists the files of
 * every process. Packing it again leaves only those that the extract maps.
 */
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "libpmclog/file/supply.h"
#include "libpmclog/support/error.h"
#include "libpmclog/support/scratch.h"
#include "tools/cli/message.h"

#include "pack.h"
#include "repack.h"

/* A log or an archive that is written to a scratch file, and then read. */
struct draft {
	struct scratch scratch;
	struct outbuf out;
	struct pmclog_error error;
	struct pmclog_file *log;
};

static ssize_t
append(void *context, const void *bytes, size_t size)
{
	struct draft *draft = context;

	draft->error = scratch_append(&draft->scratch, bytes, size, UINT64_MAX);
	errno = EIO;
	return (!is_error(draft->error) ? (ssize_t)size : -1);
}

/* Release the draft even after an error. */
static int
draft_start(struct draft *draft, const struct input *input)
{
	*draft = (struct draft){ .log = NULL };
	if (!scratch_open(&draft->scratch))
		draft->error = (struct pmclog_error){
			.fault = PMCLOG_FAULT_SPOOL,
			.errnum = errno
		};
	draft->out = (struct outbuf){ .fd = draft->scratch.fd,
		.write = append,
		.context = draft };
	return (input_fail(input, &draft->error));
}

static int
draft_open(struct draft *draft, const struct input *input, unsigned jobs)
{
	if (outbuf_flush(&draft->out)) {
		lseek(draft->scratch.fd, 0, SEEK_SET);
		draft->log = pmclog_file_fdopen_with(draft->scratch.fd, jobs,
		    (struct pmclog_watcher){ 0 }, &draft->error);
	} else if (!is_error(draft->error)) {
		draft->error.fault = PMCLOG_FAULT_MEMORY;
	}
	return (input_fail(input, &draft->error));
}

static void
draft_release(struct draft *draft)
{
	pmclog_file_close(draft->log);
	if (draft->scratch.fd >= 0)
		close(draft->scratch.fd);
	free(draft->out.bytes);
}

static int
draft_log(struct draft *draft, const struct input *input,
    const struct extract *extract, const struct options *options)
{
	const struct listing listing = { .out = &draft->out,
		.render = log_render,
		.style = { .log = input->log },
		.extract = extract };
	int status = draft_start(draft, input);
	struct pmclog_error error;

	if (status != EX_OK)
		return (status);
	error = options->sort ? listing_in_time_order(&listing) :
				listing_in_file_order(&listing, options->jobs);
	if (draft->out.error == 0 && is_error(error))
		return (input_fail(input, &error));
	if ((status = draft_open(draft, input, options->jobs)) != EX_OK)
		return (status);
	return (file_supply_from(draft->log, input->log) ? EX_OK :
							   fail_memory());
}

/* With a set of its own, unless the task has one. */
static int
pack(struct outbuf *out, struct pack_options task)
{
	struct pmcimage_set *own = NULL;
	struct sampled_images sampled = { 0 };
	int status;

	if (task.images == NULL &&
	    (task.images = own = pmcimage_set_new()) == NULL)
		return (fail_memory());
	status = pack_write(out, &sampled, &task);
	free(sampled.all);
	pmcimage_set_free(own);
	return (status);
}

int
repack_extract(struct outbuf *out, const struct input *input,
    const struct extract *extract, const struct options *options)
{
	struct draft log, archive = { .scratch.fd = -1 };
	struct input again = *input;
	int status = draft_log(&log, input, extract, options);

	if (status == EX_OK && (status = draft_start(&archive, input)) == EX_OK)
		status = pack(&archive.out,
		    (struct pack_options){ .input = input,
			.images = input->images,
			.selection = extract->selection,
			.extract = log.log,
			.jobs = options->jobs });
	draft_release(&log);
	if (status == EX_OK &&
	    (status = draft_open(&archive, input, options->jobs)) == EX_OK) {
		again.log = archive.log;
		status = pack(out,
		    (struct pack_options){ .input = &again,
			.jobs = options->jobs });
	}
	draft_release(&archive);
	return (status);
}
