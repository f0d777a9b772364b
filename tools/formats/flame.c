/*
 * A flame graph as one SVG file. All that a plain image needs is in attributes;
 * flame.js and flame.css add the controls.
 */
#include <errno.h>
#include <inttypes.h>

#include "compat/array.h"

#include "boxes.h"
#include "formats.h"
#include "phrases.h"

/* In pixels. */
#define WIDTH 1200
#define MARGIN 10
#define HEADER 88
#define FOOTER 28
#define LEGEND_STEP 82
#define ROW 17
#define PADDING 3
#define COLUMN 7.25 /* of a monospaced font at 12 */

#define LABEL_COLUMNS_MIN 3
#define TITLE_COLUMNS 100
#define SVG_BYTES ((size_t)4 << 20)

static const unsigned char script[] = {
#include "flame.js.inc"
};

static const unsigned char sheet[] = {
#include "flame.css.inc"
};

#define NO_IMAGE (PMCIMAGE_JIT + 1)

/* Hues that the colour-blind tell apart too. A shade goes with a name. */
static const struct palette {
	const char *label;
	const char *shades[3];
} palettes[] = {
	[PMCIMAGE_USER] = { "user", { "#93c7ec", "#84bde6", "#a4d1f1" } },
	[PMCIMAGE_KERNEL] = { "kernel", { "#f6a565", "#f29855", "#f9b37a" } },
	[PMCIMAGE_MODULE] = { "module", { "#f1dd6f", "#ead35a", "#f6e688" } },
	[PMCIMAGE_JIT] = { "JIT", { "#8fd4bd", "#7fccb1", "#a1dcc8" } },
	[NO_IMAGE] = { "no image", { "#d0d0d0", "#d0d0d0", "#d0d0d0" } },
};

static const char *
colour_of(const struct frame *frame)
{
	const struct palette *palette;
	unsigned sum = 0;

	if (frame == NULL)
		return ("#e6e6e6");
	palette =
	    &palettes[frame->image == NULL ? NO_IMAGE : frame->image->kind];
	for (const char *at = frame->name; *at != '\0'; at++)
		sum += (unsigned char)*at;
	return (palette->shades[sum % COUNT_OF(palette->shades)]);
}

static void
put_legend(struct text *text)
{
	static const int order[] = { PMCIMAGE_KERNEL, PMCIMAGE_MODULE,
		PMCIMAGE_USER, PMCIMAGE_JIT, NO_IMAGE };
	int x = MARGIN;

	text_puts(text, "<g id=\"legend\">\n");
	for (size_t i = 0; i < COUNT_OF(order); i++) {
		const struct palette *palette = &palettes[order[i]];

		text_printf(text,
		    "<rect x=\"%d\" y=\"60\" width=\"12\" height=\"12\" fill=\"%s\"/>"
		    "<text x=\"%d\" y=\"71\">%s</text>\n",
		    x, palette->shades[0], x + 17, palette->label);
		x += LEGEND_STEP;
	}
	text_puts(text, "</g>\n");
}

static void
put_header(struct text *text, const struct profile *profile, const char *title,
    const struct boxes *boxes)
{
	text_printf(text,
	    "<g id=\"header\"><rect width=\"100%%\" height=\"%d\" fill=\"#fff\"/>\n",
	    HEADER - 2);
	text_printf(text,
	    "<text id=\"title\" x=\"%d\" y=\"26\" font-size=\"18\" font-weight=\"bold\">",
	    MARGIN);
	text_escape_within(text, DIALECT_XML, title, TITLE_COLUMNS);
	text_printf(text,
	    "</text>\n<text id=\"subtitle\" x=\"%d\" y=\"46\" fill=\"#555\">",
	    MARGIN);
	describe_profile(text, DIALECT_XML, profile);
	if (boxes->least > 1)
		text_printf(text,
		    "; frames with fewer than %" PRIu64
		    " samples count in their callers",
		    boxes->least);
	text_puts(text, "</text>\n");
	put_legend(text);
	text_puts(text, "</g>\n");
}

static void
put_tooltip(struct text *text, const struct box *box, const char *name,
    uint64_t samples)
{
	text_puts(text, "<title>");
	text_escape(text, DIALECT_XML, name);
	text_printf(text, " (%" PRIu64 " sample%s, %.2f%%)", box->count,
	    plural(box->count), percent(box->count, samples));
	if (box->frame != NULL && box->frame->image != NULL) {
		text_puts(text, "\n");
		text_escape(text, DIALECT_XML, box->frame->image->path);
	}
	if (box->frame != NULL && box->frame->function.position.file != NULL) {
		text_puts(text, "\n");
		text_escape(text, DIALECT_XML,
		    box->frame->function.position.file);
	}
	text_puts(text, "</title>");
}

static void
put_box(struct text *text, const struct box *box, uint64_t samples, int root_y)
{
	const char *name = box->frame == NULL ? "all" : box->frame->name;
	double scale = (WIDTH - 2 * MARGIN) / (double)samples;
	double x = MARGIN + (double)box->start * scale;
	double width = (double)box->count * scale;
	double columns = (width - 2 * PADDING) / COLUMN;
	int y = root_y - ROW * (int)box->level;

	text_printf(text,
	    "<g data-box=\"%" PRIu32 " %" PRIu64 " %" PRIu64 "\">", box->level,
	    box->start, box->count);
	put_tooltip(text, box, name, samples);
	/* Wide boxes give a pixel to the gap between them. */
	text_printf(text,
	    "<rect x=\"%.2f\" y=\"%d\" width=\"%.2f\" height=\"%d\" fill=\"%s\"/>",
	    x, y, width > 4 ? width - 1 : width, ROW - 1,
	    colour_of(box->frame));
	if (columns >= LABEL_COLUMNS_MIN) {
		text_printf(text, "<text x=\"%.2f\" y=\"%d\">", x + PADDING,
		    y + 12);
		text_escape_within(text, DIALECT_XML, name, (size_t)columns);
		text_puts(text, "</text>");
	}
	text_puts(text, "</g>\n");
}

static void
put_source(struct text *text, const char *tag, const unsigned char *bytes,
    size_t size)
{
	text_printf(text, "<%s><![CDATA[\n", tag);
	text_put(text, (const char *)bytes, size);
	text_printf(text, "]]></%s>\n", tag);
}

static void
put_graph(struct text *text, const struct profile *profile,
    const struct style *style, const struct boxes *boxes)
{
	int height = HEADER + ROW * (int)boxes->levels + FOOTER;

	text_printf(text,
	    "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
	    "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" "
	    "viewBox=\"0 0 %d %d\" font-family=\"sans-serif\" font-size=\"13\" "
	    "fill=\"#111\">\n",
	    WIDTH, height, WIDTH, height);
	put_source(text, "style", sheet, sizeof(sheet));
	text_puts(text,
	    "<rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>\n");
	put_header(text, profile, style->title, boxes);
	text_printf(text,
	    "<g id=\"boxes\" font-family=\"monospace\" font-size=\"12\" "
	    "data-least=\"%" PRIu64 "\" data-metrics=\"%d %d %g %d\">\n",
	    boxes->least, MARGIN, PADDING, COLUMN, LABEL_COLUMNS_MIN);
	for (size_t i = 0; i < boxes->count; i++)
		put_box(text, &boxes->all[i], profile->samples,
		    height - FOOTER - ROW);
	text_puts(text, "</g>\n");
	put_source(text, "script", script, sizeof(script));
	text_puts(text, "</svg>\n");
}

void
flame_write(struct text *text, const struct profile *profile,
    const struct style *style)
{
	struct boxes boxes;

	if (boxes_lay_out(&boxes, profile, SVG_BYTES))
		put_graph(text, profile, style, &boxes);
	else
		text_fail(text, ENOMEM);
	free(boxes.all);
}
