/* SPDX-License-Identifier: BSD-2-Clause */
/* A table of what has most samples, by self and by total, in each series. */
#include <errno.h>
#include <inttypes.h>

#include "libpmclog/support/array.h"
#include "tools/formats/caption.h"
#include "tools/formats/columns.h"
#include "tools/formats/formats.h"
#include "tools/formats/phrases.h"
#include "tools/report/report.h"

#define IMAGE_COLUMNS_MAX 24
#define RATIO_COLUMNS 11

struct entry {
	uint32_t frame;
	uint32_t time; /* its slice's frame, if rows go by time */
	bool shown;
	struct score score; /* in the series that it was last sorted by */
};

struct top {
	struct outbuf *out;
	const struct report *report;
	struct columns columns[SERIES_MAX];
	struct score *scores[SERIES_MAX];
	struct entry *entries;
	size_t count, shown;
	int image_columns; /* 0 if there is no such column */
};

static int
by_total(const void *left, const void *right)
{
	const struct entry *a = left, *b = right;

	if (a->score.total != b->score.total)
		return (COMPARE(b->score.total, a->score.total));
	return (COMPARE(a->frame, b->frame));
}

static int
by_self(const void *left, const void *right)
{
	const struct entry *a = left, *b = right;
	int order = compare_scores(a->score, b->score);

	return (order != 0 ? order : COMPARE(a->frame, b->frame));
}

static int
by_time(const void *left, const void *right)
{
	const struct entry *a = left, *b = right;

	return (a->time != b->time ? COMPARE(a->time, b->time) : by_self(a, b));
}

static void
sort_entries(struct top *top, size_t series,
    int (*order)(const void *, const void *))
{
	for (size_t i = 0; i < top->count; i++)
		top->entries[i].score =
		    top->scores[series][top->entries[i].frame];
	qsort(top->entries, top->count, sizeof(*top->entries), order);
}

/* Shows the first entries until there are `rows`, or only those with samples.
 */
static void
show_first(struct top *top, size_t rows, bool needs_samples)
{
	for (size_t i = 0; i < top->count && top->shown < rows; i++) {
		struct entry *entry = &top->entries[i];

		if (entry->shown || (needs_samples && entry->score.total == 0))
			continue;
		entry->shown = true;
		top->shown++;
	}
}

static void
list_entries(struct top *top)
{
	const struct report *report = top->report;
	const struct frames *frames = &report->profile.frames;

	for (uint32_t frame = 0; frame < frames->count; frame++) {
		const uint32_t *parts = tuple_parts(&report->tuples, frame);
		bool is_listed = report_is_by_time(report) &&
		    !report->options->makes_tuples &&
		    frame_is_label(&frames->all[frame]);

		for (size_t i = 0; i < report->series_count; i++)
			is_listed |= top->scores[i][frame].total > 0;
		if (is_listed)
			top->entries[top->count++] = (struct entry){
				.frame = frame,
				.time = parts != NULL ? parts[0] : frame
			};
	}
}

/*
 * Each series gets an equal part of the rows: three quarters of it by self, and
 * the rest by total.
 */
static void
choose_entries(struct top *top, size_t rows)
{
	size_t count = top->report->series_count;

	if (rows == 0 || rows >= top->count) {
		show_first(top, top->count, false);
		return;
	}
	for (size_t series = 0; series < count; series++) {
		size_t end = howmany(rows * (series + 1), count);

		sort_entries(top, series, by_self);
		show_first(top, end - (end - top->shown) / 4, true);
		sort_entries(top, series, by_total);
		show_first(top, end, true);
	}
	sort_entries(top, 0, by_self);
	show_first(top, rows, false);
}

static const char *
image_name(const struct frame *frame)
{
	return (frame->image == NULL || frame->image->name[0] == '\0' ?
		"-" :
		frame->image->name);
}

static int
image_columns(const struct top *top)
{
	size_t widest = strlen("image");

	for (size_t i = 0; i < top->count; i++) {
		size_t columns =
		    escaped_columns(image_name(&top->report->profile.frames.all
						    [top->entries[i].frame]));

		if (top->entries[i].shown && columns > widest &&
		    columns <= IMAGE_COLUMNS_MAX)
			widest = columns;
	}
	return ((int)widest);
}

static void
put_image(const struct top *top, const char *name)
{
	int pad = top->image_columns - (int)escaped_columns(name);

	if (top->image_columns == 0)
		return;
	outbuf_escape(top->out, DIALECT_TERMINAL, name);
	outbuf_printf(top->out, "%*s  ", pad < 0 ? 0 : pad, "");
}

static bool
has_ratios(const struct top *top)
{
	return (top->report->options->pairing == PAIRING_DIVISOR);
}

/* Each name stands over the right end of its columns. */
static void
put_events(const struct top *top)
{
	for (size_t i = 0; i < top->report->series_count; i++) {
		const char *name = top->report->series[i].event;
		size_t room = 2 * (size_t)cell_width(&top->columns[i]) - 2;
		size_t columns = escaped_columns(name);

		outbuf_printf(top->out, "%*s",
		    (int)(columns < room ? room - columns : 0) +
			(i > 0 ? 2 : 0),
		    "");
		outbuf_escape_within(top->out, DIALECT_TERMINAL, name, room);
	}
	outbuf_puts(top->out, "\n");
}

static void
put_heading(const struct top *top)
{
	columns_paint(top->columns, PAINT_BOLD);
	if (top->report->series_count > 1)
		put_events(top);
	for (size_t i = 0; i < top->report->series_count; i++)
		columns_put_heading(&top->columns[i]);
	if (has_ratios(top))
		outbuf_printf(top->out, "%*s  %*s  ", RATIO_COLUMNS - 1,
		    "self ratio", RATIO_COLUMNS, "total ratio");
	put_image(top, "image");
	columns_put_name_heading(top->columns);
	columns_paint(top->columns, PAINT_OFF);
	outbuf_puts(top->out, "\n");
}

static void
put_ratio(const struct top *top, int width, uint64_t first, uint64_t second)
{
	if (second == 0)
		outbuf_printf(top->out, "%*s  ", width, "-");
	else
		outbuf_printf(top->out, "%*.3g%c ", width,
		    ratio_of(top->report, first, second),
		    change_of(top->report, first, second).is_noise ? '~' : ' ');
}

/* Of all that a row has before its name. */
static size_t
figures_width(const struct top *top)
{
	size_t width = top->image_columns == 0 ? 0 : top->image_columns + 2;

	for (size_t i = 0; i < top->report->series_count; i++)
		width += columns_width(&top->columns[i]);
	return (width + (has_ratios(top) ? 2 * RATIO_COLUMNS + 3 : 0));
}

static void
put_entry(const struct top *top, uint32_t number)
{
	const struct frames *frames = &top->report->profile.frames;

	for (size_t i = 0; i < top->report->series_count; i++)
		columns_put_score(&top->columns[i], top->scores[i][number]);
	if (has_ratios(top)) {
		struct score first = top->scores[0][number];
		struct score second = top->scores[1][number];

		put_ratio(top, RATIO_COLUMNS - 1, first.self, second.self);
		put_ratio(top, RATIO_COLUMNS, first.total, second.total);
	}
	put_image(top, image_name(&frames->all[number]));
	columns_put_name(top->columns, &frames->all[number],
	    figures_width(top));
	outbuf_puts(top->out, "\n");
}

static int
by_number(const void *left, const void *right)
{
	return (COMPARE(*(const uint32_t *)left, *(const uint32_t *)right));
}

/* The CPUs that are silent and have no entry, in order. To free; or NULL. */
static uint32_t *
list_silent_cpus(const struct top *top, size_t *count)
{
	const struct table *all = &top->report->sides->cpus;
	uint32_t *cpus = array_new(all->row_count, sizeof(*cpus));
	bool *has_entry = array_new(all->row_count, sizeof(*has_entry));

	*count = 0;
	if (cpus == NULL || has_entry == NULL) {
		free(cpus);
		free(has_entry);
		return (NULL);
	}
	for (size_t i = 0; i < top->count; i++) {
		const char *label =
		    top->report->profile.frames.all[top->entries[i].frame].name;
		uint32_t cpu = strtoul(label + strlen(CPU_LABEL), NULL, 10);
		uint32_t row = table_find(all, &cpu, sizeof(cpu));

		if (row != TABLE_NO_ROW)
			has_entry[row] = true;
	}
	for (uint32_t i = 0; i < all->row_count; i++)
		if (all->rows[i].count == 0 && !has_entry[i])
			cpus[(*count)++] = *(const uint32_t *)table_key(all, i);
	qsort(cpus, *count, sizeof(*cpus), by_number);
	free(has_entry);
	return (cpus);
}

static void
put_no_ratios(const struct top *top)
{
	for (int i = 0; i < 2 && has_ratios(top); i++)
		put_ratio(top, RATIO_COLUMNS - 1 + i, 0, 0);
}

/* Returns how many there is no room for among this many rows. */
static size_t
put_silent_cpus(const struct top *top, size_t rows)
{
	size_t count, shown;
	uint32_t *cpus = list_silent_cpus(top, &count);

	if (cpus == NULL) {
		outbuf_fail(top->out, ENOMEM);
		return (0);
	}
	shown = rows == 0 ? count : MIN(count, rows - MIN(rows, top->count));
	for (size_t i = 0; i < shown; i++) {
		for (size_t j = 0; j < top->report->series_count; j++)
			columns_put_score(&top->columns[j],
			    (struct score){ 0 });
		put_no_ratios(top);
		outbuf_printf(top->out, CPU_LABEL "%" PRIu32 "\n", cpus[i]);
	}
	free(cpus);
	return (count - shown);
}

/* others counts the rows that are left out and are no entries. */
static void
put_others(const struct top *top, size_t others)
{
	uint64_t selves[SERIES_MAX] = { 0 };

	for (size_t i = 0; i < top->count; i++) {
		if (top->entries[i].shown)
			continue;
		others++;
		for (size_t j = 0; j < top->report->series_count; j++)
			selves[j] += top->scores[j][top->entries[i].frame].self;
	}
	if (others == 0)
		return;
	for (size_t i = 0; i < top->report->series_count; i++) {
		cell_put(&top->columns[i], selves[i]);
		cell_put_words(&top->columns[i], "-", "-");
	}
	put_no_ratios(top);
	put_image(top, "-");
	outbuf_printf(top->out, "[%zu more]\n", others);
}

static void
put_table(struct top *top, const struct view *view)
{
	const struct report *report = top->report;
	bool is_by_cpu = report->options->grain == GRAIN_LABELS &&
	    report->options->labels[0] == LABEL_CPU &&
	    !report->options->makes_tuples;

	list_entries(top);
	choose_entries(top, view->rows);
	sort_entries(top, 0, report_is_by_time(report) ? by_time : by_self);
	if (report->options->grain == GRAIN_FRAMES)
		top->image_columns = image_columns(top);
	columns_start(top->out, report, view);
	put_heading(top);
	for (size_t i = 0; i < top->count; i++)
		if (top->entries[i].shown)
			put_entry(top, top->entries[i].frame);
	put_others(top, is_by_cpu ? put_silent_cpus(top, view->rows) : 0);
	if (has_ratios(top))
		outbuf_printf(top->out,
		    "\nThe ratio of all %s is %.3g; ~ marks those within sampling noise of it.\n",
		    ratio_unit_of(report),
		    ratio_of(report, report->series[0].total,
			report->series[1].total));
}

void
top_show(struct outbuf *out, const struct report *report,
    const struct view *view)
{
	struct top top = { .out = out, .report = report };
	bool ok = true;

	if (report_has_base(report)) {
		changes_show(out, report, view);
		return;
	}
	for (size_t i = 0; i < report->series_count; i++) {
		top.columns[i] = columns_for(out, report, view, i);
		top.scores[i] =
		    scores_count(stacks_of_group(&report->profile.stacks, i),
			NULL, report->profile.frames.count);
		ok &= top.scores[i] != NULL;
	}
	top.entries = array_new(report->profile.frames.count,
	    sizeof(*top.entries));
	if (ok && top.scores[0] != NULL && top.entries != NULL)
		put_table(&top, view);
	else
		outbuf_fail(out, ENOMEM);
	for (size_t i = 0; i < SERIES_MAX; i++)
		free(top.scores[i]);
	free(top.entries);
}
