/* Says which facts each record adds to. */
#include "libpmclog/support/array.h"

#include "facts.h"
#include "libimage/profile/count.h"
#include "libimage/select/timeline_error.h"

struct context {
	const struct log_stats *stats;
	const struct pmcimage_timeline *timeline;
};

/* Where one record's facts go. */
struct sheet {
	struct table *table;
	const struct pmclog_record *record;
	bool ok;
};

static void
add(struct sheet *sheet, struct stat_row fact)
{
	const struct pmclog_record *record = sheet->record;

	fact.part = record->part;
	fact.event = fact.topic <= TOPIC_MISSING ?
	    ALL_EVENTS :
	    record->counter->event->index;
	if (fact.topic != TOPIC_MISSING && pmclog_is_sample(record))
		fact.rate = record->counter->rate;
	sheet->ok &= table_add(sheet->table, &fact, STAT_KEY_SIZE,
			 pmclog_is_sample(record)) != TABLE_NO_ROW;
}

#define ADD(sheet, ...) add(sheet, (struct stat_row){ .topic = __VA_ARGS__ })

uint64_t
log_stats_length(const struct log_stats *stats, uint32_t part)
{
	return (stats->ends[part].time -
	    pmclog_file_part(stats->log, part)->start_time);
}

/* Stamps that are good to a second only are sliced by whole seconds. */
struct slicing
slicing_of(const struct log_stats *stats, uint32_t index)
{
	const struct pmclog_part *part = pmclog_file_part(stats->log, index);
	uint64_t grain = part->in_file_order ? part->tsc_freq : 1;
	uint64_t first = part->start_time / grain;
	uint64_t last = stats->ends[index].time / grain - first;
	uint64_t each = last / SLICES_MAX + 1;

	return ((struct slicing){ .start = first * grain,
	    .ticks = each * grain,
	    .count = last / each + 1 });
}

static uint32_t
slice_at(const struct log_stats *stats, uint32_t part, uint64_t time)
{
	struct slicing slicing = slicing_of(stats, part);
	uint64_t slice = time < slicing.start ?
	    0 :
	    (time - slicing.start) / slicing.ticks;

	return (slice < slicing.count ? slice : slicing.count - 1);
}

static void
add_allocation(struct sheet *sheet)
{
	const struct pmclog_counter *counter = sheet->record->counter;

	ADD(sheet, TOPIC_COUNTER, .number = counter->mode,
	    .value = (counter->flags & PMCLOG_COUNTER_CALLCHAINS) != 0);
	if (counter->rate != 0)
		ADD(sheet, TOPIC_RATE, .value = counter->rate);
	if (counter->mode == PMCLOG_MODE_SYSTEM_SAMPLING)
		ADD(sheet, TOPIC_CPU, .number = counter->cpu);
}

static const struct pmcimage_info *
image_at(const struct pmcimage_place *place)
{
	return (place->image == NULL ? NULL : pmcimage_info_of(place->image));
}

/* A sample counts once for each image, however often its chain goes there. */
static void
add_missing(struct sheet *sheet, const struct pmcimage_place *places,
    uint32_t depth)
{
	const struct pmcimage_info *seen[PMCLOG_DEPTH_MAX];
	size_t count = 0;

	for (uint32_t i = 0; i < depth; i++) {
		const struct pmcimage_info *image = image_at(&places[i]);
		size_t at = 0;

		if (image == NULL || image->status == PMCIMAGE_FOUND)
			continue;
		while (at < count && seen[at] != image)
			at++;
		if (at < count)
			continue;
		seen[count++] = image;
		ADD(sheet, TOPIC_MISSING, .image = image);
	}
}

static void
add_sample(struct sheet *sheet, const struct context *context)
{
	const struct pmclog_record *sample = sheet->record;
	const struct log_stats *stats = context->stats;
	uint32_t name = name_of_process(&stats->names, sample);
	struct pmcimage_view view = pmcimage_view_of(context->timeline, sample);
	struct pmcimage_place places[PMCLOG_DEPTH_MAX];
	uint32_t depth;

	places[0] = (struct pmcimage_place){ 0 };
	pmcimage_locate_chain(view, sample->pcs, sample->depth, places);
	depth = pmcimage_stack_depth(view, places, sample->depth);
	sheet->ok &= depth > 0 || sample->depth == 0;
	ADD(sheet, TOPIC_CPU, .number = sample->cpu);
	ADD(sheet, TOPIC_PROCESS, .number = sample->pid, .value = name);
	if (task_names_have_jails(&stats->names))
		ADD(sheet, TOPIC_JAIL,
		    .value = jail_of_process(&stats->names, sample));
	ADD(sheet, TOPIC_IMAGE, .image = image_at(places));
	ADD(sheet, TOPIC_SLICE,
	    .number = slice_at(stats, sample->part, sample->time));
	if ((sample->flags & PMCLOG_SAMPLE_USER) != 0)
		ADD(sheet, TOPIC_USER);
	add_missing(sheet, places, depth);
}

static bool
add_record(struct table *table, const struct pmclog_record *record,
    const void *context, void *scratch)
{
	struct sheet sheet = { .table = table, .record = record, .ok = true };

	(void)scratch;
	if (pmclog_is_sample(record))
		add_sample(&sheet, context);
	else if (record->type == PMCLOG_TYPE_PMCALLOCATE ||
	    record->type == PMCLOG_TYPE_PMCALLOCATEDYN)
		add_allocation(&sheet);
	else
		return (true);
	ADD(&sheet, TOPIC_EVENT, .number = record->counter->event->index);
	return (sheet.ok);
}

/* The counting pass of every view, so that it finds the same problems. */
static struct pmclog_error
examine(struct log_stats *stats, const struct pmcimage_timeline *timeline,
    unsigned jobs)
{
	const struct selection all = { .events = NULL };
	const struct tally_task task = { .log = stats->log,
		.rules = { .timeline = timeline,
		    .selection = &all,
		    .depth = PMCLOG_DEPTH_MAX },
		.places_only = true };
	size_t parts = pmclog_file_parts(stats->log);
	struct tallies tallies;
	struct pmclog_error error = tallies_count(&tallies, &task, jobs);

	if (error.fault == PMCLOG_FAULT_NONE) {
		stats->capture = capture_move(&tallies.capture);
		stats->ends = array_new(parts, sizeof(*stats->ends));
		error = memory_error_unless(stats->ends != NULL &&
		    sampled_images_of_places(&stats->sampled, &tallies.places,
			tallies.order, timeline));
	}
	for (size_t i = 0; stats->ends != NULL && i < parts; i++)
		stats->ends[i] = coverage_end(&tallies.coverage, stats->log, i);
	tallies_release(&tallies);
	return (error);
}

struct pmclog_error
log_stats_count(struct log_stats *stats, const struct pmclog_file *log,
    struct pmcimage_set *images, unsigned jobs)
{
	struct pmclog_error error = { .fault = PMCLOG_FAULT_MEMORY };
	struct context context = { .stats = stats };
	const struct count_task task = { .count = add_record,
		.context = &context,
		.things = "distinct processes and stacks" };
	struct pmcimage_timeline *timeline;

	*stats = (struct log_stats){ .log = log };
	if (!task_names_build(&stats->names, log))
		return (error);
	if ((context.timeline = timeline = pmcimage_timeline_new(images,
		 log)) == NULL)
		return (timeline_error());
	error = examine(stats, timeline, jobs);
	if (error.fault == PMCLOG_FAULT_NONE)
		error = stat_rows_count(stats, &task, jobs);
	pmcimage_timeline_free(timeline);
	return (error);
}

void
log_stats_release(struct log_stats *stats)
{
	task_names_release(&stats->names);
	capture_release(&stats->capture);
	free(stats->ends);
	free(stats->facts);
	free(stats->sampled.all);
}
