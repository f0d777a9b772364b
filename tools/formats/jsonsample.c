/* Writes a sample's chain, its payloads and its frames. */
#include "compat/array.h"

#include "digits.h"
#include "escape.h"
#include "jsonsample.h"
#include "namedpcs.h"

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
put_frame(struct text *text, const struct named_pc *pc)
{
	const struct pmcimage_info *image = pc->frame.image;

	text_puts(text, pc->index > 0 ? ", {\"name\": " : "{\"name\": ");
	text_quote(text, pc->frame.name);
	TEXT_PUT(text, ", \"image\": ");
	text_quote(text, image == NULL ? NULL : image->path);
	TEXT_PUT(text, ", \"vaddr\": ");
	if (image != NULL && image->status == PMCIMAGE_FOUND)
		put_word(text, pc->vaddr);
	else
		TEXT_PUT(text, "null");
	TEXT_PUT(text, "}");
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
	if (style->timeline != NULL) {
		TEXT_PUT(text, ", \"frames\": [");
		put_named_pcs(text, sample, style, put_frame);
		TEXT_PUT(text, "]");
	}
}
