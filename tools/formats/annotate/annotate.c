/* SPDX-License-Identifier: BSD-2-Clause */
/* Functions with the samples of each line, and perhaps of each instruction. */
#include <errno.h>
#include <inttypes.h>

#include "libpmclog/support/array.h"
#include "tools/formats/escape.h"
#include "tools/formats/formats.h"

#include "annotation.h"

struct score *
annotation_scores(struct annotation *annotation, size_t count)
{
	const struct match *subject = annotation->subject;
	struct score *scores = array_new(2 * count, sizeof(*scores));

	for (int side = 0; scores != NULL && side < 2; side++) {
		struct score *own = scores_count(match_stacks(subject, side),
		    annotation->numbers, count);

		if (own != NULL) {
			memcpy(scores + side * count, own,
			    count * sizeof(*own));
		} else {
			free(scores);
			scores = NULL;
		}
		free(own);
	}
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
		if (scores[i].total + scores[count + i].total > 0)
			annotation->sampled[annotation->count++] =
			    &annotation->frames->all[subject->first + i];
	free(scores);
	return (true);
}

/* Lines that are shown on each side of a sampled one. */
#define CONTEXT 4

/* A sampled line, or an address that has none. */
struct spot {
	const struct frame *frame;
	struct figures figures;
};

static struct pmcimage_position
position_of(const struct frame *frame)
{
	return (frame->function.position);
}

static bool
is_same_file(const char *a, const char *b)
{
	return (a == b || (a != NULL && b != NULL && strcmp(a, b) == 0));
}

/* The function's own file comes first, and what has no line last. */
static int
rank_of(const struct frame *frame)
{
	if (position_of(frame).file == NULL)
		return (2);
	return (!is_same_file(position_of(frame).file,
	    frame->function.declaration.file));
}

static int
compare_spots(const struct frame *a, const struct frame *b)
{
	if (rank_of(a) != rank_of(b))
		return (COMPARE(rank_of(a), rank_of(b)));
	if (position_of(a).file == NULL)
		return (COMPARE(a->place.vaddr, b->place.vaddr));
	return (compare_positions(position_of(a), position_of(b)));
}

static int
by_spot(const void *left, const void *right)
{
	return (compare_spots(*(const struct frame *const *)left,
	    *(const struct frame *const *)right));
}

/* Fills in spots, which has room for all frames. Returns how many, or 0. */
static size_t
find_spots(struct annotation *annotation, struct spot *spots)
{
	struct score *scores;
	size_t count = 0;

	qsort(annotation->sampled, annotation->count, sizeof(struct frame *),
	    by_spot);
	for (size_t i = 0; i < annotation->count; i++) {
		const struct frame *frame = annotation->sampled[i];

		if (count == 0 ||
		    compare_spots(spots[count - 1].frame, frame) != 0)
			spots[count++].frame = frame;
		*number_of(annotation, frame) = count - 1;
	}
	if ((scores = annotation_scores(annotation, count)) == NULL)
		return (0);
	for (size_t i = 0; i < count; i++)
		spots[i].figures = figures_of(annotation->columns->report,
		    scores[i], scores[count + i]);
	free(scores);
	return (count);
}

static void
put_figures(const struct annotation *annotation, struct figures figures)
{
	memcpy(figures.is_blank, annotation->is_blank,
	    sizeof(figures.is_blank));
	columns_put_figures(annotation->columns, &figures);
}

static void
put_line(const struct annotation *annotation, const struct source *source,
    uint32_t line, struct figures figures)
{
	struct outbuf *out = annotation->columns->out;

	put_figures(annotation, figures);
	outbuf_printf(out, "%6" PRIu32, line);
	source_put_line(out, source, line);
	outbuf_puts(out, "\n");
}

/* Lines with no samples, as far as the file goes. */
static void
put_quiet(const struct annotation *annotation, const struct source *source,
    uint64_t first, uint64_t end)
{
	for (uint64_t line = first; line < end && line <= source->count; line++)
		put_line(annotation, source, line, (struct figures){ 0 });
}

static void
put_between(const struct annotation *annotation, const struct source *source,
    uint64_t first, uint64_t end)
{
	if (end > first + CONTEXT + 1 + CONTEXT && source->count > 0 &&
	    annotation->columns->view->rows != 0) {
		put_quiet(annotation, source, first, first + CONTEXT);
		annotation_put_gap(annotation);
		first = end - CONTEXT;
	}
	put_quiet(annotation, source, first, end);
}

static void
put_file_name(const struct annotation *annotation, const struct source *source,
    const char *name)
{
	struct outbuf *out = annotation->columns->out;

	section_start_remark(annotation->columns);
	outbuf_escape(out, DIALECT_TERMINAL, name);
	if (source->path == NULL) {
		outbuf_puts(out,
		    ": not found; give its tree with --source-dir DIR\n");
		return;
	}
	if (strcmp(source->path, name) != 0) {
		outbuf_puts(out, ", from ");
		outbuf_escape(out, DIALECT_TERMINAL, source->path);
	}
	if (source->mismatch.kind != MISMATCH_NONE) {
		outbuf_puts(out, ": ");
		source_put_mismatch(out, source);
	}
	outbuf_puts(out, ":\n");
}

/*
 * A brace in the first column ends a function, and the next has its own
 * samples.
 */
static uint64_t
end_of_context(const struct source *source, uint64_t next)
{
	uint64_t end = next;

	while (end < next + CONTEXT && end <= source->count &&
	    source->lines[end - 2][0] != '}')
		end++;
	return (end);
}

static bool
put_file(struct annotation *annotation, const struct spot *spots, size_t count)
{
	const struct frame *last = spots[count - 1].frame;
	uint32_t declared = spots->frame->function.declaration.line;
	uint64_t next = position_of(spots->frame).line;
	struct source found, *source = &found;

	if (!sources_find(&annotation->sources, position_of(last).file,
		last->place, source))
		return (false);
	put_file_name(annotation, source, position_of(last).file);
	if (rank_of(spots->frame) == 0 && declared > 0 && declared <= next)
		next = declared;
	else
		next = next > CONTEXT ? next - CONTEXT : 1;
	for (size_t i = 0; i < count; i++) {
		uint32_t line = position_of(spots[i].frame).line;

		put_between(annotation, source, next, line);
		put_line(annotation, source, line, spots[i].figures);
		next = (uint64_t)line + 1;
	}
	put_quiet(annotation, source, next, end_of_context(source, next));
	return (true);
}

static void
put_addresses(const struct annotation *annotation, const struct spot *spots,
    size_t count)
{
	struct outbuf *out = annotation->columns->out;

	if (spots->frame->image == NULL)
		return;
	section_start_remark(annotation->columns);
	outbuf_puts(out, "addresses for which no DWARF gives a line:\n");
	for (size_t i = 0; i < count; i++) {
		put_figures(annotation, spots[i].figures);
		outbuf_printf(out, "  0x%" PRIx64 "\n",
		    spots[i].frame->place.vaddr);
	}
}

/*
 * Shows the source around the sampled lines, file by file. Fails if out of
 * memory.
 */
static bool
annotate_lines(struct annotation *annotation)
{
	struct spot *spots = array_new(annotation->count, sizeof(*spots));
	size_t count = spots == NULL ? 0 : find_spots(annotation, spots);
	bool ok = count > 0;

	for (size_t first = 0, end = 0; ok && end < count; first = end) {
		const char *file = position_of(spots[first].frame).file;

		while (end < count &&
		    is_same_file(file, position_of(spots[end].frame).file))
			end++;
		if (file != NULL)
			ok = put_file(annotation, spots + first, end - first);
		else if (!annotation->columns->view->with_code)
			put_addresses(annotation, spots + first, end - first);
	}
	free(spots);
	return (ok);
}

/* An edit moves lines, so those of two builds are not compared. */
static void
check_builds(struct annotation *annotation, const struct report *report)
{
	const struct pmcimage_info *image =
	    annotation->frames->all[annotation->subject->first].image;

	for (int side = 0; report_has_base(report) && side < 2; side++) {
		const struct sampled_images *sampled =
		    &report->sides[side].sampled;
		bool *is_blank = &annotation->is_blank[side];

		*is_blank = image != NULL;
		for (size_t i = 0; i < sampled->count && *is_blank; i++)
			*is_blank =
			    compare_images(image,
				pmcimage_info_of(sampled->all[i].image)) != 0;
		if (!*is_blank)
			continue;
		section_start_remark(annotation->columns);
		outbuf_printf(annotation->columns->out,
		    "the lines of the %s build, which only that side has:\n",
		    side == 0 ? "base's" : "new");
	}
}

static void
put_section(const struct columns *columns, const struct report *report,
    const struct match *subject, void *context)
{
	struct annotation *annotation = context;

	annotation->columns = columns;
	annotation->frames = &report->profile.frames;
	annotation->subject = subject;
	check_builds(annotation, report);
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
