/* Functions with the samples of each line, and perhaps of each instruction. */
#include <errno.h>

#include "libpmclog/support/array.h"

#include "annotation.h"
#include "tools/formats/formats.h"

struct score *
annotation_scores(struct annotation *annotation, size_t count)
{
	const struct match *subject = annotation->subject;
	struct score *scores = scores_count(match_stacks(subject),
	    annotation->numbers, count);

	for (uint32_t i = subject->first; i < subject->end; i++)
		annotation->numbers[i] = NOT_SCORED;
	return (scores);
}

void
annotation_put_gap(const struct annotation *annotation)
{
	section_start_remark(annotation->columns);
	outbuf_puts(annotation->columns->out, "   ...\n");
}

/* Filters may have taken all the stacks of some. */
static bool
list_sampled(struct annotation *annotation)
{
	const struct match *subject = annotation->subject;
	size_t count = subject->end - subject->first;
	struct score *scores;

	for (uint32_t i = 0; i < count; i++)
		annotation->numbers[subject->first + i] = i;
	if ((scores = annotation_scores(annotation, count)) == NULL)
		return (false);
	annotation->count = 0;
	for (size_t i = 0; i < count; i++)
		if (scores[i].total > 0)
			annotation->sampled[annotation->count++] =
			    &annotation->frames->all[subject->first + i];
	free(scores);
	return (true);
}

static void
put_section(const struct columns *columns, const struct report *report,
    const struct match *subject, void *context)
{
	struct annotation *annotation = context;

	annotation->columns = columns;
	annotation->frames = &report->profile.frames;
	annotation->subject = subject;
	if (!list_sampled(annotation) || !annotate_lines(annotation) ||
	    (columns->view->with_code && !annotate_code(annotation)))
		outbuf_fail(columns->out, ENOMEM);
}

void
annotate_show(struct outbuf *out, const struct report *report,
    const struct view *view)
{
	size_t count = report->profile.frames.count;
	struct annotation annotation = { .sources = { .places = view->sources },
		.numbers = array_new(count, sizeof(uint32_t)),
		.sampled = array_new(count, sizeof(struct frame *)) };

	if (annotation.numbers == NULL || annotation.sampled == NULL) {
		outbuf_fail(out, ENOMEM);
	} else {
		for (size_t i = 0; i < count; i++)
			annotation.numbers[i] = NOT_SCORED;
		sections_put(out, report, view, put_section, &annotation);
	}
	sources_release(&annotation.sources);
	free(annotation.numbers);
	free(annotation.sampled);
}
