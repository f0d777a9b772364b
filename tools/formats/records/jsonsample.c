/* Writes a sample's chain, its payloads and its frames. */
#include <inttypes.h>

#include "libpmclog/support/array.h"

#include "jsonsample.h"
#include "namedpcs.h"
#include "tools/formats/digits.h"
#include "tools/formats/escape.h"

static void
put_word(struct text *text, uint64_t word)
{
	char *at = text_reserve(text, PC_MAX);

	if (at != NULL)
		text_extend(text, PUT(put_hex64(PUT(at, "\"0x"), word), "\""));
}

/* With a blank after the bracket only, as `pmc filter -j` has it. */
static void
put_words(struct text *text, const pmclog_word *words, uint32_t count)
{
	char *at = text_reserve(text, (size_t)PC_MAX * (count + 1));

	if (at == NULL)
		return;
	at = PUT(at, "[ ");
	for (uint32_t i = 0; i < count; i++)
		at = PUT(put_hex64(PUT(at, "\"0x"), words[i]), "\", ");
	text_extend(text, PUT(count == 0 ? at : at - strlen(", "), "]"));
}

static void
put_payloads(struct text *text, const struct pmclog_record *sample,
    const char *quote)
{
	static const char
	    *const names[] = { [2] = "ibs_fetch", [3] = "ibs_op" };

	TEXT_PUT(text, ", \"payloads\": [");
	for (uint32_t i = 0; i < sample->payload_count; i++) {
		const struct pmclog_payload *payload = &sample->payloads[i];

		text_printf(text,
		    "%s{\"type\": %s%u%s, \"name\": ", i > 0 ? ", " : "", quote,
		    payload->type, quote);
		text_quote(text,
		    payload->type < COUNT_OF(names) ? names[payload->type] :
						      NULL);
		TEXT_PUT(text, ", \"words\": ");
		put_words(text, payload->words, payload->count);
		TEXT_PUT(text, "}");
	}
	TEXT_PUT(text, "]");
}

static void
put_position(struct text *text, struct pmcimage_position position,
    const struct style *style)
{
	const char *quote = style->numbers ? "" : "\"";

	if (!style->names.lines)
		return;
	TEXT_PUT(text, ", \"file\": ");
	text_quote(text, position.file);
	if (position.line == 0)
		TEXT_PUT(text, ", \"line\": null");
	else
		text_printf(text, ", \"line\": %s%" PRIu32 "%s", quote,
		    position.line, quote);
}

static void
put_inlined(struct text *text, const struct named_pc *pc,
    const struct style *style)
{
	TEXT_PUT(text, ", \"inlined\": [");
	for (int i = pc->count - 1; i > 0; i--) {
		TEXT_PUT(text, "{\"name\": ");
		text_quote(text, pc->frames[i].name);
		put_position(text, pc->frames[i].position, style);
		text_puts(text, i > 1 ? "}, " : "}]");
	}
}

static void
describe_pc(struct text *text, const struct named_pc *pc,
    const struct style *style)
{
	const struct pmcimage_info *image = pc->image;

	TEXT_PUT(text, "{\"name\": ");
	text_quote(text, pc->frames[0].name);
	TEXT_PUT(text, ", \"image\": ");
	text_quote(text, image == NULL ? NULL : image->path);
	TEXT_PUT(text, ", \"vaddr\": ");
	if (image != NULL && image->status == PMCIMAGE_FOUND &&
	    image->kind != PMCIMAGE_JIT)
		put_word(text, pc->vaddr);
	else
		TEXT_PUT(text, "null");
	put_position(text, pc->frames[0].position, style);
	if (pc->count > 1)
		put_inlined(text, pc, style);
	TEXT_PUT(text, "}");
}

static void
put_frames(struct text *text, const struct pmclog_record *sample,
    const struct style *style)
{
	struct pmcimage_place places[PMCLOG_DEPTH_MAX];

	locate_sample(style, sample, places);
	TEXT_PUT(text, ", \"frames\": [");
	for (uint32_t i = 0; i < sample->depth; i++) {
		if (i > 0)
			TEXT_PUT(text, ", ");
		put_named_pc(text, places[i], style, describe_pc);
	}
	TEXT_PUT(text, "]");
}

/* What a query would else have to dig out of cpuflags, or join by pmcid. */
static void
put_derived(struct text *text, const struct pmclog_record *sample)
{
	text_printf(text,
	    ", \"cpu\": %u, \"user\": %s, \"evname\": ", sample->cpu,
	    (sample->flags & PMCLOG_SAMPLE_USER) != 0 ? "true" : "false");
	text_quote(text, sample->counter->event->name);
}

void
json_put_sample(struct text *text, const struct pmclog_record *sample,
    const struct style *style)
{
	if (style->numbers)
		put_derived(text, sample);
	TEXT_PUT(text, ", \"pc\": ");
	put_words(text, sample->pcs, sample->depth);
	if ((sample->flags & PMCLOG_SAMPLE_MULTIPART) != 0)
		put_payloads(text, sample, style->numbers ? "" : "\"");
	if (style->timeline != NULL)
		put_frames(text, sample, style);
}
