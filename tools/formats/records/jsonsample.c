/* Writes a sample's chain, its payloads and its frames. */
#include <inttypes.h>

#include "libpmclog/support/array.h"

#include "jsonsample.h"
#include "namedpcs.h"
#include "tools/formats/digits.h"
#include "tools/formats/escape.h"

static void
put_word(struct outbuf *out, uint64_t word)
{
	char *at = outbuf_reserve(out, PC_MAX);

	if (at != NULL)
		outbuf_extend(out, PUT(put_hex64(PUT(at, "\"0x"), word), "\""));
}

/* With a blank after the bracket only, as `pmc filter -j` has it. */
static void
put_words(struct outbuf *out, const pmclog_word *words, uint32_t count)
{
	char *at = outbuf_reserve(out, (size_t)PC_MAX * (count + 1));

	if (at == NULL)
		return;
	at = PUT(at, "[ ");
	for (uint32_t i = 0; i < count; i++)
		at = PUT(put_hex64(PUT(at, "\"0x"), words[i]), "\", ");
	outbuf_extend(out, PUT(count == 0 ? at : at - strlen(", "), "]"));
}

static void
put_payloads(struct outbuf *out, const struct pmclog_record *sample,
    const char *quote)
{
	static const char
	    *const names[] = { [2] = "ibs_fetch", [3] = "ibs_op" };

	OUTBUF_PUT(out, ", \"payloads\": [");
	for (uint32_t i = 0; i < sample->payload_count; i++) {
		const struct pmclog_payload *payload = &sample->payloads[i];

		outbuf_printf(out,
		    "%s{\"type\": %s%u%s, \"name\": ", i > 0 ? ", " : "", quote,
		    payload->type, quote);
		outbuf_quote(out,
		    payload->type < nitems(names) ? names[payload->type] :
						    NULL);
		OUTBUF_PUT(out, ", \"words\": ");
		put_words(out, payload->words, payload->count);
		OUTBUF_PUT(out, "}");
	}
	OUTBUF_PUT(out, "]");
}

static void
put_position(struct outbuf *out, struct pmcimage_position position,
    const struct record_style *style)
{
	const char *quote = style->numbers ? "" : "\"";

	if (!style->names.lines)
		return;
	OUTBUF_PUT(out, ", \"file\": ");
	outbuf_quote(out, position.file);
	if (position.line == 0)
		OUTBUF_PUT(out, ", \"line\": null");
	else
		outbuf_printf(out, ", \"line\": %s%" PRIu32 "%s", quote,
		    position.line, quote);
}

static void
put_inlined(struct outbuf *out, const struct named_pc *pc,
    const struct record_style *style)
{
	OUTBUF_PUT(out, ", \"inlined\": [");
	for (int i = pc->count - 1; i > 0; i--) {
		OUTBUF_PUT(out, "{\"name\": ");
		outbuf_quote(out, pc->frames[i].name);
		put_position(out, pc->frames[i].position, style);
		outbuf_puts(out, i > 1 ? "}, " : "}]");
	}
}

static void
describe_pc(struct outbuf *out, const struct named_pc *pc,
    const struct record_style *style)
{
	const struct pmcimage_info *image = pc->image;

	OUTBUF_PUT(out, "{\"name\": ");
	outbuf_quote(out, pc->frames[0].name);
	OUTBUF_PUT(out, ", \"image\": ");
	outbuf_quote(out, image == NULL ? NULL : image->path);
	OUTBUF_PUT(out, ", \"vaddr\": ");
	if (image != NULL && image->status == PMCIMAGE_FOUND &&
	    image->kind != PMCIMAGE_JIT)
		put_word(out, pc->vaddr);
	else
		OUTBUF_PUT(out, "null");
	put_position(out, pc->frames[0].position, style);
	if (pc->count > 1)
		put_inlined(out, pc, style);
	OUTBUF_PUT(out, "}");
}

static void
put_frames(struct outbuf *out, const struct pmclog_record *sample,
    const struct record_style *style)
{
	struct pmcimage_place places[PMCLOG_DEPTH_MAX];

	locate_sample(style, sample, places);
	OUTBUF_PUT(out, ", \"frames\": [");
	for (uint32_t i = 0; i < sample->depth; i++) {
		if (i > 0)
			OUTBUF_PUT(out, ", ");
		put_named_pc(out, places[i], style, describe_pc);
	}
	OUTBUF_PUT(out, "]");
}

/* What a query would else have to dig out of cpuflags, or join by pmcid. */
static void
put_derived(struct outbuf *out, const struct pmclog_record *sample)
{
	outbuf_printf(out,
	    ", \"cpu\": %u, \"user\": %s, \"evname\": ", sample->cpu,
	    (sample->flags & PMCLOG_SAMPLE_USER) != 0 ? "true" : "false");
	outbuf_quote(out, sample->counter->event->name);
}

void
json_put_sample(struct outbuf *out, const struct pmclog_record *sample,
    const struct record_style *style)
{
	if (style->numbers)
		put_derived(out, sample);
	OUTBUF_PUT(out, ", \"pc\": ");
	put_words(out, sample->pcs, sample->depth);
	if ((sample->flags & PMCLOG_SAMPLE_MULTIPART) != 0)
		put_payloads(out, sample, style->numbers ? "" : "\"");
	if (style->timeline != NULL)
		put_frames(out, sample, style);
}
