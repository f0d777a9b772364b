/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * A flame graph as one SVG file. All that a plain image needs is in attributes;
 * the script and flame.css add the controls.
 */
#include <errno.h>
#include <inttypes.h>

#include "libpmclog/support/array.h"
#include "tools/formats/caption.h"
#include "tools/formats/digits.h"
#include "tools/formats/formats.h"
#include "tools/formats/phrases.h"
#include "tools/report/report.h"

#include "panels.h"

/* In pixels. */
#define WIDTH 1200
#define MARGIN 10
#define TITLE_Y 26
#define CAPTION_Y 46
#define CAPTION_LINE 17
#define LEGEND_LINE 18
#define LEGEND_GAP 10
#define SWATCH 17 /* and the gap after it */
#define FOOTER 10
#define ROW 17
#define PADDING 3
#define COLUMN 7.25	   /* of a monospaced font at 12 */
#define CAPTION_COLUMN 7.0 /* a little over the mean of its font */

#define WARNING_COLOUR "#b42318"
#define DASHED " stroke=\"#111\" stroke-dasharray=\"3 2\""
#define DASHED_WIDTH_MIN 8
#define LABEL_COLUMNS_MIN 3
#define TITLE_COLUMNS 100

static const unsigned char script[] = {
#include "flame/script.inc"
};

static const unsigned char sheet[] = {
#include "flame/flame.css.inc"
};

struct flame {
	struct outbuf *out;
	const struct report *report;
	const struct view *view;
	struct panels panels;
	int width, height;
	bool *is_drawn; /* for each frame: whether it has had a box */
	struct outbuf
	    remarks; /* lines that follow the caption's, each ended by a NUL */
	size_t remark_count;
	size_t first_warning; /* among the remarks, which the warnings end */
};

static void
end_remark(struct flame *flame)
{
	outbuf_put(&flame->remarks, "", 1);
	flame->remark_count++;
}

static void
make_remarks(struct flame *flame)
{
	const struct report *report = flame->report;
	const struct series *series = report->series;
	struct outbuf *remarks = &flame->remarks;

	if (report->options->pairing == PAIRING_DIVISOR) {
		outbuf_printf(remarks,
		    "widths are the first event's; colours set the ratio of %s against that of all, %.3g",
		    ratio_unit_of(report),
		    ratio_of(report, series[0].total, series[1].total));
		end_remark(flame);
	}
	if (report_has_base(report) && flame->panels.all[1].boxes.count > 0) {
		outbuf_puts(remarks,
		    "a function whose callers have changed has a new path on the left, and a vanished one on the right");
		end_remark(flame);
	}
	if (report->options->reversed) {
		outbuf_puts(remarks,
		    "reversed: callers stand on their callees");
		end_remark(flame);
	}
	if (flame->panels.faint > 0) {
		outbuf_printf(remarks,
		    "rare stacks with %.2f%% of the base may be missing by chance, and are not drawn",
		    percent(flame->panels.faint, series[1].total));
		end_remark(flame);
	}
	for (size_t i = 0; i < nitems(flame->panels.all); i++) {
		uint64_t least = flame->panels.all[i].boxes.least;

		if (least <= 1)
			continue;
		outbuf_printf(remarks,
		    "%sframes with fewer than %" PRIu64
		    " %ss count in their call%ss",
		    i == 0 ? "" : "vanished ", least, unit_of(&series[i]),
		    report->options->reversed ? "ee" : "er");
		end_remark(flame);
	}
}

static void
add_warnings(struct flame *flame)
{
	flame->first_warning = flame->remark_count;
	flame->remark_count += caption_wrap_warnings(&flame->remarks,
	    DIALECT_XML, flame->report,
	    (size_t)((flame->width - 2 * MARGIN) / CAPTION_COLUMN), "", 1);
}

static int
legend_y(const struct flame *flame)
{
	size_t lines = caption_lines(flame->report) + flame->remark_count;

	return (CAPTION_Y + CAPTION_LINE * ((int)lines - 1) + 14);
}

struct point {
	int x, y;
};

/* Returns where `swatch` goes, and moves `next` past it. */
static struct point
place_swatch(const struct flame *flame, const struct swatch *swatch,
    struct point *next)
{
	int width = SWATCH +
	    (int)(CAPTION_COLUMN * (double)strlen(swatch->label));
	struct point point = *next;

	if (point.x > MARGIN && point.x + width > flame->width)
		point = (struct point){ .x = MARGIN,
			.y = point.y + LEGEND_LINE };
	*next = (struct point){ .x = point.x + width + 2 * LEGEND_GAP,
		.y = point.y };
	return (point);
}

static int
header_height(const struct flame *flame)
{
	struct point next = { .x = MARGIN, .y = legend_y(flame) };

	for (const struct swatch *swatch = box_style_legend(flame->report);
	     swatch->label != NULL; swatch++)
		place_swatch(flame, swatch, &next);
	return (next.y + LEGEND_LINE + LEGEND_GAP);
}

static void
put_legend(const struct flame *flame)
{
	struct point next = { .x = MARGIN, .y = legend_y(flame) };

	outbuf_puts(flame->out, "<g id=\"legend\">\n");
	for (const struct swatch *swatch = box_style_legend(flame->report);
	     swatch->label != NULL; swatch++) {
		struct point at = place_swatch(flame, swatch, &next);

		outbuf_printf(flame->out,
		    "<rect x=\"%d\" y=\"%d\" width=\"12\" height=\"12\" fill=\"%s\"%s/>"
		    "<text x=\"%d\" y=\"%d\">%s</text>\n",
		    at.x, at.y, swatch->colour, swatch->is_dashed ? DASHED : "",
		    at.x + SWATCH, at.y + 11, swatch->label);
	}
	outbuf_puts(flame->out, "</g>\n");
}

static void
put_header(const struct flame *flame)
{
	size_t lines = caption_lines(flame->report);
	const char *remark = flame->remarks.bytes;
	struct outbuf *out = flame->out;

	outbuf_printf(out,
	    "<g id=\"header\">\n"
	    "<text id=\"title\" x=\"%d\" y=\"%d\" font-size=\"18\" font-weight=\"bold\">",
	    MARGIN, TITLE_Y);
	outbuf_escape_within(out, DIALECT_XML, flame->view->title,
	    TITLE_COLUMNS);
	outbuf_puts(out, "</text>\n");
	for (size_t i = 0; i < lines + flame->remark_count; i++) {
		bool is_warning = i >= lines + flame->first_warning;

		outbuf_printf(out, "<text %s x=\"%d\" y=\"%d\" fill=\"%s\">",
		    i == 0	   ? "id=\"subtitle\"" :
			is_warning ? "class=\"warning\"" :
				     "class=\"remark\"",
		    MARGIN, CAPTION_Y + CAPTION_LINE * (int)i,
		    is_warning ? WARNING_COLOUR : "#555");
		if (i < lines) {
			caption_put_line(out, DIALECT_XML, flame->report, i);
		} else {
			outbuf_puts(out, remark);
			remark += strlen(remark) + 1;
		}
		outbuf_puts(out, "</text>\n");
	}
	put_legend(flame);
	outbuf_puts(out, "</g>\n");
}

/* The first box of a frame tells the script how to shorten its name. */
static void
put_parts(const struct flame *flame, const struct frame *frame)
{
	bool *is_drawn =
	    &flame->is_drawn[frame - flame->report->profile.frames.all];
	struct outbuf parts = { .fd = OUTBUF_IN_MEMORY };

	if (*is_drawn)
		return;
	*is_drawn = true;
	short_names_put_parts(&parts, flame->view->short_names, frame);
	if (parts.size > 0)
		outbuf_printf(flame->out, " data-parts=\"%s\"",
		    outbuf_string(&parts));
	outbuf_fail(flame->out, parts.error);
	free(parts.bytes);
}

static void
put_position(struct outbuf *out, const char *tag, double x, int y)
{
	outbuf_puts(out, tag);
	OUTBUF_PUT(out, " x=\"");
	outbuf_hundredths(out, x);
	OUTBUF_PUT(out, "\" y=\"");
	outbuf_unsigned(out, y);
	OUTBUF_PUT(out, "\"");
}

static void
put_box(const struct flame *flame, const struct panel *panel,
    const struct box *box)
{
	const char *name = box_style_name(&panel->style, box);
	double span = flame->width - 2 * MARGIN;
	double x = MARGIN +
	    span * (panel->left + (double)box->start * panel->scale);
	double width = span * (double)box->count * panel->scale;
	double columns = (width - 2 * PADDING) / COLUMN;
	int y = flame->height - FOOTER - ROW * (1 + (int)box->level);
	struct outbuf *out = flame->out;

	OUTBUF_PUT(out, "<g data-box=\"");
	outbuf_unsigned(out, box->level);
	OUTBUF_PUT(out, " ");
	outbuf_unsigned(out, panel->start + box->start);
	OUTBUF_PUT(out, " ");
	outbuf_unsigned(out, box->count);
	OUTBUF_PUT(out, "\"");
	if (box->frame != NULL && inference_of(box->frame) != NULL)
		OUTBUF_PUT(out, " font-style=\"italic\"");
	if (report_has_base(flame->report))
		outbuf_printf(out, " data-other=\"%" PRIu64 "\"", box->other);
	if (box->frame != NULL)
		put_parts(flame, box->frame);
	outbuf_puts(out, "><title>");
	outbuf_escape(out, DIALECT_XML, name);
	box_style_put_figures(out, &panel->style, box);
	box_style_put_places(out, &panel->style, box);
	put_position(out, "</title><rect", x, y);
	OUTBUF_PUT(out, " width=\"");
	/* Wide boxes give a pixel to the gap between them. */
	outbuf_hundredths(out, width > 4 ? width - 1 : width);
	outbuf_printf(out, "\" height=\"%d\" fill=\"%s\"%s/>", ROW - 1,
	    box_style_colour(&panel->style, box).text,
	    width >= DASHED_WIDTH_MIN && box_is_one_sided(&panel->style, box) ?
		DASHED :
		"");
	if (columns >= LABEL_COLUMNS_MIN) {
		put_position(out, "<text", x + PADDING, y + 12);
		OUTBUF_PUT(out, ">");
		if (box->frame == NULL)
			outbuf_escape_within(out, DIALECT_XML, name,
			    (size_t)columns);
		else
			short_names_put(out, DIALECT_XML,
			    flame->view->short_names, box->frame,
			    (struct name_room){ .wanted = (size_t)columns,
				.most = (size_t)columns });
		outbuf_puts(out, "</text>");
	}
	outbuf_puts(out, "</g>\n");
}

static void
put_boxes(const struct flame *flame)
{
	const struct panel *panels = flame->panels.all;

	outbuf_printf(flame->out,
	    "<g id=\"boxes\" font-family=\"monospace\" font-size=\"12\" "
	    "data-least=\"%" PRIu64 "\" data-metrics=\"%d %d %g %d\" "
	    "data-unit=\"%s\" data-width=\"%u\" data-vanished=\"%.12g\" data-span=\"%d %d\"",
	    panels->boxes.least, MARGIN, PADDING, COLUMN, LABEL_COLUMNS_MIN,
	    unit_of(flame->report->series), flame->view->width,
	    panels[1].scale / panels[0].scale, header_height(flame),
	    flame->height - FOOTER);
	if (report_has_base(flame->report))
		outbuf_printf(flame->out, " data-base=\"%s\"",
		    flame->panels.faint > 0 || panels[0].boxes.least > 1 ||
			    panels[1].boxes.least > 1 ?
			"thinned" :
			"whole");
	outbuf_puts(flame->out, ">\n");
	for (size_t i = 0; i < nitems(flame->panels.all); i++)
		for (size_t j = 0; j < panels[i].boxes.count; j++)
			put_box(flame, &panels[i], &panels[i].boxes.all[j]);
	outbuf_puts(flame->out, "</g>\n");
}

static void
put_source(struct outbuf *out, const char *tag, const unsigned char *bytes,
    size_t size)
{
	outbuf_printf(out, "<%s><![CDATA[\n", tag);
	outbuf_put(out, (const char *)bytes, size);
	outbuf_printf(out, "]]></%s>\n", tag);
}

static void
put_graph(struct flame *flame)
{
	struct outbuf *out = flame->out;

	flame->height = header_height(flame) + ROW * (int)flame->panels.levels +
	    FOOTER;
	outbuf_printf(out,
	    "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
	    "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" "
	    "viewBox=\"0 0 %d %d\" font-family=\"sans-serif\" font-size=\"13\" "
	    "fill=\"#111\">\n",
	    flame->width, flame->height, flame->width, flame->height);
	put_source(out, "style", sheet, sizeof(sheet));
	outbuf_puts(out,
	    "<rect class=\"paper\" width=\"100%\" height=\"100%\" fill=\"#fff\"/>\n");
	put_header(flame);
	put_boxes(flame);
	put_source(out, "script", script, sizeof(script));
	outbuf_puts(out, "</svg>\n");
}

void
flame_show(struct outbuf *out, const struct report *report,
    const struct view *view)
{
	struct flame flame = { .out = out,
		.report = report,
		.view = view,
		.width = view->width == 0 ? WIDTH : (int)view->width,
		.is_drawn = array_new(report->profile.frames.count,
		    sizeof(bool)),
		.remarks = { .fd = OUTBUF_IN_MEMORY } };
	bool ok = panels_build(&flame.panels, report, view,
	    flame.width - 2 * MARGIN);

	if (ok) {
		make_remarks(&flame);
		add_warnings(&flame);
	}
	if (ok && flame.is_drawn != NULL && flame.remarks.error == 0)
		put_graph(&flame);
	else
		outbuf_fail(out, ENOMEM);
	panels_release(&flame.panels);
	free(flame.is_drawn);
	free(flame.remarks.bytes);
}
