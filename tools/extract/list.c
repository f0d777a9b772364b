/* SPDX-License-Identifier: BSD-2-Clause */
/* Writes the selected records, and reports what went wrong. */
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

#include "libimage/profile/profile.h"
#include "libpmclog/support/error.h"
#include "tools/cli/message.h"
#include "tools/command/images.h"
#include "tools/command/output/output.h"
#include "tools/command/selectors.h"
#include "tools/command/warnings.h"
#include "tools/formats/phrases.h"
#include "tools/formats/records/listing.h"

#include "list.h"
#include "repack.h"

struct job {
	const struct options *options;
	render_function *render;
	struct pmcimage_set *images;
	struct input input;
	struct extract extract;
	struct profile profile; /* of images only, with --symbols */
	bool keeps_archive;	/* an archive gives an archive */
};

static struct pmclog_error
write_records(struct job *job, struct outbuf *out)
{
	const struct options *options = job->options;
	struct listing listing = { .out = out,
		.render = job->render,
		.style = { .for_terminal = isatty(out->fd),
		    .log = job->input.log,
		    .names = options->names,
		    .tasks = options->context ? &job->extract.selection->names :
						NULL,
		    .numbers = options->numbers },
		.extract = &job->extract };
	struct pmclog_error error = no_error();

	if (options->symbols)
		error = profile_start(&job->profile,
		    &(struct profile_options){ .log = job->input.log,
			.images = job->images,
			.selection = job->extract.selection,
			.images_only = true,
			.jobs = options->jobs });
	if (is_error(error))
		return (error);
	listing.style.timeline = job->profile.resolver.timeline;
	error = options->sort ? listing_in_time_order(&listing) :
				listing_in_file_order(&listing, options->jobs);
	if (options->symbols && !is_error(error) && out->error == 0)
		error = profile_count(&job->profile);
	return (error);
}

static void
report_selection(const struct job *job)
{
	uint64_t all = 0, selected = 0;

	for (size_t i = 0; i < pmclog_file_events(job->input.log); i++) {
		all += pmclog_file_event(job->input.log, i)->samples;
		selected += job->extract.samples[i];
	}
	note("%s: selected %" PRIu64 " of %" PRIu64 " sample%s",
	    job->input.name, selected, all, plural(all));
}

static enum output_kind
output_kind_of(const struct job *job)
{
	if (job->render != log_render)
		return (OUTPUT_REPORT);
	return (job->keeps_archive && input_is_archive(&job->input) ?
		OUTPUT_ARCHIVE :
		OUTPUT_LOG);
}

static int
list_selection(struct job *job, const struct selection *selection)
{
	const struct options *options = job->options;
	enum output_kind kind = output_kind_of(job);
	struct pmclog_error error;
	struct output output;
	int status = output_open_as(&output, options->output, &job->input,
	    kind);

	if (status != EX_OK)
		return (status);
	error = extract_find(&job->extract, job->input.log, selection,
	    options->jobs);
	if (!is_error(error) && kind == OUTPUT_ARCHIVE) {
		status = output_finish(&output,
		    repack_extract(&output.out, &job->input, &job->extract,
			options));
	} else {
		if (!is_error(error))
			error = write_records(job, &output.out);
		status = output_conclude(&output, &job->input, &error);
	}
	if (status == EX_OK && !options->quiet && !job->extract.is_whole)
		report_selection(job);
	if (status == EX_OK && options->symbols)
		warnings_print(&job->profile.sampled, job->images,
		    options->quiet);
	profile_release(&job->profile);
	extract_release(&job->extract);
	return (status);
}

static int
list_log(struct job *job, const char *log)
{
	struct selection selection = { 0 };
	int status = input_open(&job->input, log, job->options);

	if (status != EX_OK)
		return (status);
	if ((status = input_use_images(&job->input, job->images)) == EX_OK)
		status = selectors_apply(&selection, &job->input, job->options);
	if (status == EX_OK && job->options->context &&
	    !selection_read_names(&selection, job->input.log))
		status = fail_memory();
	if (status == EX_OK && job->render == log_render &&
	    pmclog_file_parts(job->input.log) == 0)
		status = fail(EX_DATAERR,
		    "%s: has no complete record, so no log can be written",
		    job->input.name);
	if (status == EX_OK)
		status = list_selection(job, &selection);
	if (status == EX_OK) {
		input_report_gaps(&job->input, job->options->quiet);
		status = input_report_flaws(&job->input);
	}
	selection_release(&selection);
	input_close(&job->input);
	return (status);
}

static int
run_job(struct job job, const char *log)
{
	const struct options *options = job.options;
	int status = EX_OK;

	if (!options->symbols && images_are_asked_for(options))
		note("-k and the other symbol options have no effect without "
		     "--symbols");
	if (options->symbols)
		status = images_open(&job.images, options);
	else
		status = images_open_roots(&job.images, options);
	if (status == EX_OK)
		status = list_log(&job, log);
	pmcimage_set_free(job.images);
	return (status);
}

int
list_records(const char *log, render_function *render,
    const struct options *options)
{
	return (run_job((struct job){ .options = options, .render = render },
	    log));
}

int
list_extract(const char *log, bool keeps_archive, const struct options *options)
{
	return (run_job((struct job){ .options = options,
			    .render = log_render,
			    .keeps_archive = keeps_archive },
	    log));
}
