/*
 * Any log through a timeline over the test roots. The statistics must have
 * every sample, and a profile as many as an extract.
 */
#include "tools/formats/records/listing.h"
#include "tools/info/log_stats.h"

#include "fuzz.h"

static const char *const roots[] = { "testdata/roots/amd64",
	"testdata/roots/arm64", "testdata/roots/i386",
	"testdata/roots/powerpc64", NULL };

static void
check_stats(const struct pmclog_file *log, struct pmcimage_set *images,
    uint64_t samples)
{
	struct outbuf out = { OUTBUF_IN_MEMORY };
	struct log_stats stats;

	REQUIRE(log_stats_count(&stats, log, images, 1).fault ==
	    PMCLOG_FAULT_NONE);
	for (size_t i = 0; i < stats.row_count; i++)
		if (stats.rows[i].topic == TOPIC_PROCESS)
			samples -= stats.rows[i].samples;
	REQUIRE(samples == 0);
	info_write_text(&out, &stats, "input", 3);
	info_write_json(&out, &stats, "input");
	free(out.bytes);
	log_stats_release(&stats);
}

static uint64_t
count_stacks(const struct pmclog_file *log, struct pmcimage_set *images,
    const struct pmclog_event *event, const struct selection *selection)
{
	uint32_t *series = calloc(pmclog_file_events(log), sizeof(*series));
	struct profile profile;
	uint64_t samples;

	REQUIRE(series != NULL);
	for (size_t i = 0; i < pmclog_file_events(log); i++)
		series[i] = i == event->index ? 0 : NO_SERIES;
	REQUIRE(profile_build(&profile,
		    &(struct profile_options){ .log = log,
			.images = images,
			.series = series,
			.selection = selection,
			.names.lines = true,
			.jobs = 1,
			.label_mask = BY_ANY_NAME })
		    .fault == PMCLOG_FAULT_NONE);
	samples = profile.samples;
	profile_release(&profile);
	free(series);
	return (samples);
}

static void
list_log(const struct pmclog_file *log, struct pmcimage_set *images,
    const struct extract *extract)
{
	struct pmcimage_timeline *timeline = pmcimage_timeline_new(images, log);
	struct outbuf out = { OUTBUF_IN_MEMORY };
	struct listing listing = { .out = &out,
		.render = json_render,
		.style = { .log = log, .timeline = timeline, .numbers = true },
		.extract = extract };

	REQUIRE(timeline != NULL);
	REQUIRE(listing_in_time_order(&listing).fault == PMCLOG_FAULT_NONE);
	free(out.bytes);
	pmcimage_timeline_free(timeline);
}

static void
select_from(const struct pmclog_file *log, struct pmcimage_set *images)
{
	static const char *const patterns[] = { "p*" };
	struct selection selection = { .inverted = true };
	const struct pmclog_event *event;
	struct extract extract;

	REQUIRE(selection_match_threads(&selection, log, patterns, 1));
	REQUIRE(extract_find(&extract, log, &selection, 1).fault ==
	    PMCLOG_FAULT_NONE);
	for (size_t i = 0; i < 2 && (event = pmclog_file_event(log, i)) != NULL;
	     i++)
		REQUIRE(count_stacks(log, images, event, &selection) ==
		    extract.samples[i]);
	list_log(log, images, &extract);
	extract_release(&extract);
	selection_release(&selection);
}

int
LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	struct pmclog_file *log = open_input(bytes, size);
	struct pmcimage_set *images;
	uint64_t samples = 0;

	if (log == NULL)
		return (0);
	images = pmcimage_set_new();
	for (size_t i = 0; roots[i] != NULL; i++)
		REQUIRE(pmcimage_set_add_root(images, roots[i]) == 0);
	for (size_t i = 0; i < pmclog_file_events(log); i++)
		samples += pmclog_file_event(log, i)->samples;
	check_stats(log, images, samples);
	select_from(log, images);
	pmcimage_set_free(images);
	pmclog_file_close(log);
	return (0);
}
