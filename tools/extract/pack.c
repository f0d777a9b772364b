/* SPDX-License-Identifier: BSD-2-Clause */
/* Finds the sampled images, and has the set pack them. */
#include <errno.h>
#include <stdlib.h>

#include "libimage/archive/pack.h"
#include "libimage/profile/profile.h"
#include "libpmclog/support/bounds.h"
#include "libpmclog/support/error.h"
#include "tools/cli/message.h"
#include "tools/command/output/output.h"
#include "tools/command/warnings.h"
#include "tools/formats/phrases.h"

#include "pack.h"

#define MISSING_SHOWN 8

/* The set packs the images that have been asked for a name. */
static struct pmclog_error
find_sampled(struct sampled_images *sampled, const struct pack_options *task)
{
	const struct selection all = { 0 };
	struct pmcimage_symbol symbol;
	struct profile profile;
	struct pmclog_error error = profile_build(&profile,
	    &(struct profile_options){ .log = task->input->log,
		.images = task->images,
		.selection = task->selection != NULL ? task->selection : &all,
		.images_only = true,
		.jobs = task->jobs });

	*sampled = profile.sampled;
	profile.sampled.all = NULL;
	profile_release(&profile);
	for (size_t i = 0; i < sampled->count; i++)
		if (pmcimage_symbol_at(sampled->all[i].image, 0, &symbol) < 0)
			return (memory_error());
	return (error);
}

static int
put_bytes(void *context, const void *bytes, size_t size)
{
	struct outbuf *out = context;

	outbuf_put(out, bytes, size);
	errno = out->error;
	return (out->error == 0 ? 0 : -1);
}

/* An error of the text is left for the output to report. */
static int
write_tar(struct outbuf *out, const struct pack_options *task)
{
	const struct input *input = task->input;
	const char *failed;

	if (set_pack_extract(task->images, input->log,
		task->extract != NULL ? task->extract : input->log,
		input->title, put_bytes, out, &failed) == 0 ||
	    out->error != 0)
		return (EX_OK);
	if (failed != NULL)
		return (fail(EX_IOERR, "%s: %s", failed,
		    errno == ESTALE ? "changed while it was being read" :
				      strerror(errno)));
	if (errno == EOVERFLOW)
		return (fail(EX_DATAERR,
		    "%s: maps more files than an archive may list",
		    input->name));
	return (fail_memory());
}

static void
print_missing(const struct pmcimage_info *image)
{
	struct outbuf cause = { .fd = OUTBUF_IN_MEMORY };

	describe_absence(&cause, DIALECT_RAW, image);
	note_detail("%s: %s", image->path, message_text(&cause));
	free(cause.bytes);
}

static void
print_summary(const struct sampled_images *sampled)
{
	size_t all = 0, found = 0, shown = 0;

	for (size_t i = 0; i < sampled->count; i++) {
		if (sampled_images_is_first_copy(sampled, i)) {
			all++;
			found +=
			    pmcimage_info_of(sampled->all[i].image)->status ==
			    PMCIMAGE_FOUND;
		}
	}
	note("packed the log and %zu of its %zu sampled image%s%s", found, all,
	    plural(all), found < all ? "; not packed:" : "");
	for (size_t i = 0; i < sampled->count; i++) {
		const struct pmcimage_info *image =
		    pmcimage_info_of(sampled->all[i].image);

		if (sampled_images_is_first_copy(sampled, i) &&
		    image->status != PMCIMAGE_FOUND && shown++ < MISSING_SHOWN)
			print_missing(image);
	}
	if (shown > MISSING_SHOWN)
		note_detail("and %zu more; pmclog-info --rows 0 lists them",
		    shown - MISSING_SHOWN);
}

int
pack_write(struct outbuf *out, struct sampled_images *sampled,
    const struct pack_options *task)
{
	const struct input *input = task->input;
	struct pmclog_error error;

	if (pmclog_file_parts(input->log) == 0)
		return (fail(EX_DATAERR, "%s: has no complete record",
		    input->name));
	error = find_sampled(sampled, task);
	if (is_error(error))
		return (input_fail(input, &error));
	return (write_tar(out, task));
}

int
pack_archive(const struct input *input, struct pmcimage_set *images,
    const struct options *options)
{
	struct sampled_images sampled = { 0 };
	struct output output;
	int status = output_open_as(&output, options->output, input,
	    OUTPUT_ARCHIVE);

	if (status != EX_OK)
		return (status);
	status = pack_write(&output.out, &sampled,
	    &(struct pack_options){ .input = input,
		.images = images,
		.jobs = options->jobs });
	if ((status = output_finish(&output, status)) == EX_OK) {
		input_report_gaps(input, options->quiet);
		warnings_print(&sampled, images, options->quiet);
		if (!options->quiet)
			print_summary(&sampled);
	}
	free(sampled.all);
	return (status);
}
