/* Writes a sample's chain, its payloads and its frames. */
#include <inttypes.h>

#include "libpmclog/support/array.h"

#include "jsonsample.h"
#include "namedpcs.h"
#include "tools/formats/digits.h"
#include "tools/formats/escape.h"

static void
put_word(struct text *out, uint64_t word)
{
	char *at = text_reserve(out, PC_MAX);

	if (at != NULL)
		text_extend(out, PUT(put_hex64(PUT(at, "\"0x"), word), "\""));
}

/* With a blank after the bracket only, as `pmc filter -j` has it. */
static void
put_words(struct text *out, const pmclog_word *words, uint32_t count)
{
	char *at = text_reserve(out, (size_t)PC_MAX * (count + 1));

	if (at == NULL)
		return;
	at = PUT(at, "[ ");
	for (uint32_t i = 0; i < count; i++)
		at = PUT(put_hex64(PUT(at, "\"0x"), words[i]), "\", ");
	text_extend(out, PUT(count == 0 ? at : at - strlen(", "), "]"));
}

static void
put_payloads(struct text *out, const struct pmclog_record *sample,
    const char *quote)
{
	static const char
	    *const names[] = { [2] = "ibs_fetch", [3] = "ibs_op" };

	TEXT_PUT(out, ", \"payloads\": [");
	for (uint32_t i = 0; i < sample->payload_count; i++) {
		const struct pmclog_payload *payload = &sample->payloads[i];

		text_printf(out,
		    "%s{\"type\": %s%u%s, \"name\": ", i > 0 ? ", " : "", quote,
		    payload->type, quote);
		text_quote(out,
		    payload->type < COUNT_OF(names) ? names[payload->type] :
						      NULL);
		TEXT_PUT(out, ", \"words\": ");
		put_words(out, payload->words, payload->count);
		TEXT_PUT(out, "}");
	}
	TEXT_PUT(out, "]");
}

static void
put_position(struct text *out, struct pmcimage_position position,
    const struct style *style)
{
	const char *quote = style->numbers ? "" : "\"";

	if (!style->names.lines)
		return;
	TEXT_PUT(out, ", \"file\": ");
	text_quote(out, position.file);
	if (position.line == 0)
		TEXT_PUT(out, ", \"line\": null");
	else
		text_printf(out, ", \"line\": %s%" PRIu32 "%s", quote,
		    position.line, quote);
}

static void
put_inlined(struct text *out, const struct named_pc *pc,
    const struct style *style)
{
	TEXT_PUT(out, ", \"inlined\": [");
	for (int i = pc->count - 1; i > 0; i--) {
		TEXT_PUT(out, "{\"name\": ");
		text_quote(out, pc->frames[i].name);
		put_position(out, pc->frames[i].position, style);
		text_puts(out, i > 1 ? "}, " : "}]");
	}
}

static void
describe_pc(struct text *out, const struct named_pc *pc,
    const struct style *style)
{
	const struct pmcimage_info *image = pc->image;

	TEXT_PUT(out, "{\"name\": ");
	text_quote(out, pc->frames[0].name);
	TEXT_PUT(out, ", \"image\": ");
	text_quote(out, image == NULL ? NULL : image->path);
	TEXT_PUT(out, ", \"vaddr\": ");
	if (image != NULL && image->status == PMCIMAGE_FOUND &&
	    image->kind != PMCIMAGE_JIT)
		put_word(out, pc->vaddr);
	else
		TEXT_PUT(out, "null");
	put_position(out, pc->frames[0].position, style);
	if (pc->count > 1)
		put_inlined(out, pc, style);
	TEXT_PUT(out, "}");
}

static void
put_frames(struct text *out, const struct pmclog_record *sample,
    const struct style *style)
{
	struct pmcimage_place places[PMCLOG_DEPTH_MAX];

	locate_sample(style, sample, places);
	TEXT_PUT(out, ", \"frames\": [");
	for (uint32_t i = 0; i < sample->depth; i++) {
		if (i > 0)
			TEXT_PUT(out, ", ");
		put_named_pc(out, places[i], style, describe_pc);
	}
	TEXT_PUT(out, "]");
}

/* What a query would else have to dig out of cpuflags, or join by pmcid. */
static void
put_derived(struct text *out, const struct pmclog_record *sample)
{
	text_printf(out,
	    ", \"cpu\": %u, \"user\": %s, \"evname\": ", sample->cpu,
	    (sample->flags & PMCLOG_SAMPLE_USER) != 0 ? "true" : "false");
	text_quote(out, sample->counter->event->name);
}

void
json_put_sample(struct text *out, const struct pmclog_record *sample,
    const struct style *style)
{
	if (style->numbers)
		put_derived(out, sample);
	TEXT_PUT(out, ", \"pc\": ");
	put_words(out, sample->pcs, sample->depth);
	if ((sample->flags & PMCLOG_SAMPLE_MULTIPART) != 0)
		put_payloads(out, sample, style->numbers ? "" : "\"");
	if (style->timeline != NULL)
		put_frames(out, sample, style);
}
