/* SPDX-License-Identifier: BSD-2-Clause */
/* pmcgraph: where the samples of logs were taken, and what has changed. */
#include "tools/cli/message.h"
#include "tools/command/command.h"
#include "tools/graph/pipeline.h"

static int
write_output(struct pipeline *pipeline)
{
	struct output output;
	int status = pipeline_open_output(pipeline, &output);

	if (status != EX_OK)
		return (status);
	if ((status = pipeline_load(pipeline)) == EX_OK &&
	    (status = pipeline_build_report(pipeline)) == EX_OK &&
	    (status = pipeline_check_samples(pipeline)) == EX_OK)
		status = pipeline_write_report(pipeline, &output);
	return (output_finish(&output, status));
}

/* `options` is the first member of a struct graph_options. */
static int
run(const char *log, const struct options *options)
{
	struct pipeline pipeline;
	int status = pipeline_configure(&pipeline,
	    (const struct graph_options *)options);

	(void)log;
	if (status == EX_OK && (status = write_output(&pipeline)) == EX_OK)
		status = pipeline_diagnose(&pipeline);
	pipeline_release(&pipeline);
	return (status);
}

int
main(int argc, char **argv)
{
	static const struct command command = {
		.name = "pmcgraph",
		.about =
		    "Show where the samples of hwpmc logs were taken. With neither -o nor -f,\n"
		    "list the top functions. Several logs are summed.\n",
		.examples =
		    "  pmcgraph run.pmclog --no-idle\n"
		    "  pmcgraph router.pmclog.xz -r router-files -o router.svg\n"
		    "  pmcgraph run.pmclog --process nginx --from 2s --to 5s -f graph -o nginx.svg\n"
		    "  pmcgraph run.pmclog --callers '^bcopy$'\n"
		    "  pmcgraph run.pmclog -r kernel-dbg.txz --annotate pf_test --source-dir src\n"
		    "  pmcgraph new.pmclog --base old.pmclog --base-root old-files --fail-above 2\n"
		    "  pmcgraph run.pmclog --ratio cycles/instructions -o cpi.svg\n"
		    "  pmcgraph web*.pmclog -o web.pb.gz\n",
		.option_groups = OPTIONS_COMMON | OPTIONS_IMAGES |
		    OPTIONS_PROFILE | OPTIONS_SELECTORS,
		.run = run,
		.operands = OPERANDS_OWN,
		.own_rows = graph_option_rows,
		.usage = "[OPTION]... LOG...",
		.own_headings = graph_option_headings,
		.put_more_help = formats_put_help,
	};
	struct graph_options graph = { 0 };
	int status = command_main_into(&command, &graph.options, argc, argv);

	graph_options_release(&graph);
	return (status);
}
