/* Says which facts each record adds to. */
#include "compat/array.h"

#include "bounds.h"
#include "facts.h"
#include "idle.h"

struct context {
	const struct survey *survey;
	const struct pmcimage_timeline *timeline;
};

/* Where one record's facts go. */
struct sheet {
	struct table *table;
	const struct pmclog_record *record;
	bool ok;
};

static void
add(struct sheet *sheet, struct fact fact)
{
	const struct pmclog_record *record = sheet->record;

	fact.part = record->part;
	fact.event = fact.topic <= TOPIC_MISSING ?
	    ALL_EVENTS :
	    record->counter->event->index;
	sheet->ok &= table_add(sheet->table, &fact, FACT_KEY_SIZE,
			 pmclog_is_sample(record)) != TABLE_NO_ROW;
}

#define ADD(sheet, ...) add(sheet, (struct fact){ .topic = __VA_ARGS__ })

/* Stamps that are good to a second only are sliced by whole seconds. */
struct slicing
slicing_of(const struct pmclog_part *part)
{
	uint64_t grain = part->in_file_order ? part->tsc_freq : 1;
	uint64_t first = part->start_time / grain;
	uint64_t last = part->end_time / grain - first;
	uint64_t each = last / SLICES_MAX + 1;

	return ((struct slicing){ first * grain, each * grain,
	    last / each + 1 });
}

static uint32_t
slice_at(const struct pmclog_part *part, uint64_t time)
{
	struct slicing slicing = slicing_of(part);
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
add_sample(struct sheet *sheet, const struct context *context,
    struct idle_memo *memo)
{
	const struct pmclog_record *sample = sheet->record;
	const struct survey *survey = context->survey;
	uint32_t name = name_of_process(&survey->names, sample);
	struct pmcimage_view view = pmcimage_view_of(context->timeline, sample);
	struct pmcimage_place places[PMCLOG_DEPTH_MAX], *last = places;
	uint32_t depth;
	int is_idle;

	places[0] = (struct pmcimage_place){ NULL };
	pmcimage_locate_chain(view, sample->pcs, sample->depth, places);
	depth = pmcimage_stack_depth(view, places, sample->depth);
	last += depth > 0 ? depth - 1 : 0;
	ADD(sheet, TOPIC_CPU, .number = sample->cpu);
	ADD(sheet, TOPIC_PROCESS, .number = sample->pid, .value = name);
	ADD(sheet, TOPIC_IMAGE, .image = image_at(places));
	ADD(sheet, TOPIC_ENDING,
	    .number = ending_number(depth,
		view.user != NULL || (sample->flags & PMCLOG_SAMPLE_USER) != 0),
	    .value = last->vaddr, .image = image_at(last));
	ADD(sheet, TOPIC_SLICE,
	    .number = slice_at(pmclog_file_part(survey->log, sample->part),
		sample->time));
	if ((sample->flags & PMCLOG_SAMPLE_USER) != 0)
		ADD(sheet, TOPIC_USER);
	add_missing(sheet, places, depth);
	is_idle = sample_is_idle(memo, sample, name_text(&survey->names, name),
	    places);
	sheet->ok &= is_idle >= 0;
	if (is_idle > 0)
		ADD(sheet, TOPIC_IDLE);
}

static bool
add_record(struct table *table, const struct pmclog_record *record,
    const void *context, void *scratch)
{
	struct sheet sheet = { table, record, true };

	if (pmclog_is_sample(record))
		add_sample(&sheet, context, scratch);
	else if (record->type == PMCLOG_TYPE_PMCALLOCATE ||
	    record->type == PMCLOG_TYPE_PMCALLOCATEDYN)
		add_allocation(&sheet);
	else
		return (true);
	ADD(&sheet, TOPIC_EVENT, .number = record->counter->event->index);
	return (sheet.ok);
}

struct pmclog_error
survey_take(struct survey *survey, const struct pmclog_file *log,
    struct pmcimage_set *images, unsigned jobs)
{
	struct pmclog_error error = { PMCLOG_FAULT_MEMORY };
	struct context context = { survey };
	const struct census census = { add_record, &context,
		sizeof(struct idle_memo), "distinct processes and stacks" };
	struct pmcimage_timeline *timeline;

	*survey = (struct survey){ log };
	if (!names_build(&survey->names, log))
		return (error);
	if ((context.timeline = timeline = pmcimage_timeline_new(images,
		 log)) == NULL)
		return (timeline_error());
	error = facts_count(survey, &census, jobs);
	if (error.fault == PMCLOG_FAULT_NONE)
		error = review_log(&survey->review, log, timeline,
		    &(struct selection){ NULL }, jobs);
	pmcimage_timeline_free(timeline);
	return (error);
}

void
survey_release(struct survey *survey)
{
	names_release(&survey->names);
	free(survey->facts);
	free(survey->review.all);
}
