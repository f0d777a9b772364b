/* The top table of a comparison: how the shares have changed since the base. */
#include <errno.h>
#include <math.h>

#include "compat/array.h"
#include "tools/profile/change.h"

#include "columns.h"
#include "formats.h"
#include "phrases.h"

static bool
has_vanished(const struct changed_frame *frame)
{
	return (frame->scores[0].total == 0);
}

/* The first by total, then the first that vanished, then the first by self. */
static void
choose(struct changes changes, size_t rows, const struct frames *frames,
    bool *shown)
{
	size_t vanished = 0;

	qsort(changes.all, changes.count, sizeof(*changes.all),
	    changes_by_total);
	for (size_t i = 0; i < changes.count; i++) {
		bool is_wanted = has_vanished(&changes.all[i]) &&
		    vanished++ < rows;

		shown[changes.all[i].frame - frames->all] = rows == 0 ||
		    i < rows || is_wanted;
	}
	qsort(changes.all, changes.count, sizeof(*changes.all),
	    changes_by_self);
	for (size_t i = 0; i < changes.count && i < rows; i++)
		shown[changes.all[i].frame - frames->all] = true;
}

static void
put_change(const struct columns *columns, struct change change)
{
	columns_paint(columns,
	    change.is_noise	  ? PAINT_FAINT :
		change.points > 0 ? PAINT_RED :
				    PAINT_BLUE);
	text_printf(columns->text, "%+7.2f%c",
	    fabs(change.points) < 0.005 ? 0 : change.points,
	    change.is_noise ? '~' : ' ');
	columns_paint(columns, PAINT_OFF);
	text_puts(columns->text, " ");
}

static void
put_heading(const struct columns *columns, const struct study *study)
{
	columns_paint(columns, PAINT_BOLD);
	cell_put_words(&columns[1], "base%", "base");
	cell_put_words(&columns[0], "self%", "self");
	text_printf(columns->text, "%7s  %7s %7s %7s  %s", "change", "base%",
	    "total%", "change", rows_are(study));
	columns_paint(columns, PAINT_OFF);
	text_puts(columns->text, "\n");
}

static void
put_row(const struct columns *columns, const struct changed_frame *row)
{
	struct text *text = columns->text;

	cell_put(&columns[1], row->scores[1].self);
	cell_put(&columns[0], row->scores[0].self);
	put_change(columns, row->self);
	for (int i = 1; i >= 0; i--)
		text_printf(text, "%6.2f%% ",
		    percent(row->scores[i].total, columns[i].series->total));
	put_change(columns, row->total);
	text_escape(text, DIALECT_TERMINAL, row->frame->name);
	if (has_vanished(row))
		text_puts(text, " [vanished]");
	text_puts(text, row->scores[1].total == 0 ? " [new]\n" : "\n");
}

static void
put_rows(const struct columns *columns, const struct study *study,
    struct changes changes, const bool *shown)
{
	uint64_t selves[2] = { 0 };
	size_t others = 0;

	for (size_t i = 0; i < changes.count; i++) {
		const struct changed_frame *row = &changes.all[i];

		if (shown[row->frame - study->frames.all]) {
			put_row(columns, row);
			continue;
		}
		others++;
		selves[0] += row->scores[0].self;
		selves[1] += row->scores[1].self;
	}
	if (others == 0)
		return;
	cell_put(&columns[1], selves[1]);
	cell_put(&columns[0], selves[0]);
	put_change(columns, change_of(study, selves[0], selves[1]));
	text_printf(columns->text, "%7s %7s %7s  [%zu more]\n", "-", "-", "-",
	    others);
}

void
changes_show(struct text *text, const struct study *study,
    const struct view *view)
{
	const struct columns columns[] = { columns_start(text, study, view),
		columns_for(text, study, view, 1) };
	bool *shown = array_new(study->frames.count, sizeof(*shown));
	struct changes changes = changes_find(study);

	if (shown == NULL || changes.all == NULL) {
		text_fail(text, ENOMEM);
	} else {
		choose(changes, view->rows, &study->frames, shown);
		put_heading(columns, study);
		put_rows(columns, study, changes, shown);
		text_puts(text,
		    "\nChanges are in points of share; ~ marks those within sampling noise.\n");
	}
	free(changes.all);
	free(shown);
}
