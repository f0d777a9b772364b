/* SPDX-License-Identifier: BSD-2-Clause */
/* Records as JSON Lines, with the keys and strings of `pmc filter -j`. */
#include <inttypes.h>
#include <math.h>

#include "libpmclog/support/array.h"
#include "tools/formats/digits.h"
#include "tools/formats/escape.h"

#include "namedpcs.h"
#include "render.h"
#include "template.h"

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

static void
put_task_name(struct outbuf *out, const char *key, const char *name)
{
	outbuf_puts(out, key);
	outbuf_quote(out, name[0] == '\0' ? NULL : name);
}

static void
put_context(struct outbuf *out, const struct pmclog_record *sample,
    const struct record_style *style)
{
	const struct task_names *tasks = style->tasks;
	const char *quote = style->numbers ? "" : "\"";

	if (isnan(style->seconds))
		OUTBUF_PUT(out, ", \"seconds\": null");
	else
		outbuf_printf(out, ", \"seconds\": %s%.9f%s", quote,
		    style->seconds, quote);
	put_task_name(out, ", \"process\": ",
	    name_text(tasks, name_of_process(tasks, sample)));
	put_task_name(out,
	    ", \"thread\": ", name_text(tasks, name_of_thread(tasks, sample)));
}

static void
json_put_sample(struct outbuf *out, const struct pmclog_record *sample,
    const struct record_style *style)
{
	if (style->numbers)
		put_derived(out, sample);
	if (style->tasks != NULL)
		put_context(out, sample, style);
	OUTBUF_PUT(out, ", \"pc\": ");
	put_words(out, sample->pcs, sample->depth);
	if ((sample->flags & PMCLOG_SAMPLE_MULTIPART) != 0)
		put_payloads(out, sample, style->numbers ? "" : "\"");
	if (style->timeline != NULL)
		put_frames(out, sample, style);
}

/* Every value is a string, whose closing quote starts the next literal. */
/* clang-format off */
#define TYPE(name)	PIECE(name, "{\"type\": \"" name "\", \"tsc\": \"", \
			    VALUE_UINT64, time)
#define PAIR(key, prefix, value, member) \
	PIECE(key, "\", \"" key "\": \"" prefix, VALUE_##value, member)
#define INT(key, member)	PAIR(key, "", INT32, member)
#define LONG(key, member)	PAIR(key, "", INT64, member)
#define WORD(key, member)	PAIR(key, "0x", WORD32, member)
#define WIDE(key, member)	PAIR(key, "0x", WORD64, member)
#define TEXT(key)		PAIR(key, "", TEXT, text)
#define VALUE			PAIR("value", "0x", COUNT64, value)
#define PMCID			WORD("pmcid", pmcid)
#define PID			INT("pid", pid)
#define TID			INT("tid", tid)
#define FLAGS			WORD("flags", flags)
#define CPUFLAGS		PAIR("cpuflags", "0x", CPUFLAGS, flags)
#define END			DERIVED("\"", END)

static const struct templates lines = { .by_type = {
	[PMCLOG_TYPE_UNKNOWN] = PIECES(TYPE("unknown"),
	    PAIR("number", "", WIRE_TYPE, wire_type), INT("length", length), END),
	[PMCLOG_TYPE_DROPNOTIFY] = PIECES(TYPE("dropnotify"), END),
	[PMCLOG_TYPE_INITIALIZE] = PIECES(TYPE("initialize"),
	    WORD("version", version), WORD("arch", cputype), TEXT("cpuid"),
	    LONG("tsc_freq", tsc_freq), LONG("sec", sec), INT("nsec", nsec), END),
	[PMCLOG_TYPE_PCSAMPLE] = PIECES(TYPE("pcsample"),
	    PMCID, PID, CPUFLAGS, END),
	[PMCLOG_TYPE_PMCALLOCATE] = PIECES(TYPE("pmcallocate"),
	    PMCID, WORD("event", event), FLAGS, LONG("rate", rate), END),
	[PMCLOG_TYPE_PMCALLOCATEDYN] = PIECES(TYPE("pmcallocatedyn"),
	    PMCID, INT("event", event), FLAGS, TEXT("evname"), END),
	[PMCLOG_TYPE_PMCATTACH] = PIECES(TYPE("pmcattach"),
	    PMCID, PID, TEXT("pathname"), END),
	[PMCLOG_TYPE_PMCDETACH] = PIECES(TYPE("pmcdetach"), PMCID, PID, END),
	[PMCLOG_TYPE_PROCCSW] = PIECES(TYPE("proccsw"),
	    PMCID, PID, TID, VALUE, END),
	[PMCLOG_TYPE_PROCEXEC] = PIECES(TYPE("procexec"),
	    PMCID, PID, WIDE("base", baseaddr), WIDE("dyn", dynaddr),
	    TEXT("pathname"), END),
	[PMCLOG_TYPE_PROCEXIT] = PIECES(TYPE("procexit"),
	    PMCID, PID, VALUE, END),
	[PMCLOG_TYPE_PROCFORK] = PIECES(TYPE("procfork"),
	    INT("oldpid", pid), INT("newpid", child), END),
	[PMCLOG_TYPE_SYSEXIT] = PIECES(TYPE("sysexit"), PID, END),
	[PMCLOG_TYPE_USERDATA] = PIECES(TYPE("userdata"),
	    WORD("userdata", data), END),
	[PMCLOG_TYPE_MAP_IN] = PIECES(TYPE("map_in"),
	    PID, WIDE("start", start), TEXT("pathname"), END),
	[PMCLOG_TYPE_MAP_OUT] = PIECES(TYPE("map_out"),
	    PID, WIDE("start", start), WIDE("end", end), END),
	/* No log has cpuflags2, and no sample has data. */
	[PMCLOG_TYPE_CALLCHAIN] = PIECES(TYPE("callchain"),
	    PMCID, PID, TID, CPUFLAGS, WORD("cpuflags2", data), END),
	[PMCLOG_TYPE_THR_CREATE] = PIECES(TYPE("thr_create"),
	    TID, PID, FLAGS, TEXT("tdname"), END),
	[PMCLOG_TYPE_THR_EXIT] = PIECES(TYPE("thr_exit"), TID, END),
	[PMCLOG_TYPE_PROC_CREATE] = PIECES(TYPE("proc_create"),
	    PID, FLAGS, TEXT("pcomm"), END),
	},
	.old_exec = PIECES(TYPE("procexec"),
	    PMCID, PID, WIDE("start", entryaddr), TEXT("pathname"), END),
	.counted_drop = PIECES(TYPE("dropnotify"),
	    PMCID, INT("cpu", cpu), FLAGS, PAIR("count", "", UINT32, dropped),
	    END),
	.note = PIECES(TYPE("userdata"),
	    WORD("userdata", data), TEXT("note"), END),
};
/* clang-format on */

/* An address stays a string: a double, as jq has, would change it. */
static void
put_typed_value(struct outbuf *out, struct piece piece,
    const struct pmclog_record *record)
{
	bool is_string = piece.value == VALUE_TEXT ||
	    piece.value == VALUE_WORD64;

	if (piece.value == VALUE_WORD32)
		piece.value = VALUE_UINT32;
	else if (piece.value == VALUE_CPUFLAGS)
		piece.value = VALUE_CPUFLAGS_DECIMAL;
	else if (piece.value == VALUE_COUNT64)
		piece.value = VALUE_INT64;
	if (is_string)
		outbuf_puts(out, piece.value == VALUE_TEXT ? "\"" : "\"0x");
	template_render_value(out, &piece, DIALECT_JSON, record);
	if (is_string)
		OUTBUF_PUT(out, "\"");
}

static void
put_seconds(struct outbuf *out, const struct pmclog_part *part, uint64_t time)
{
	bool is_early = time < part->start_time;
	uint64_t ticks = is_early ? part->start_time - time :
				    time - part->start_time;

	if (part->tsc_freq == 0)
		OUTBUF_PUT(out, "null");
	else
		outbuf_printf(out, "%s%.9f", is_early ? "-" : "",
		    (double)ticks / (double)part->tsc_freq);
}

/* The first piece has the type for its key, and the time for its value. */
static void
put_with_numbers(struct outbuf *out, const struct piece *piece,
    const struct pmclog_record *record, const struct pmclog_file *log)
{
	OUTBUF_PUT(out, "{\"type\": \"");
	outbuf_puts(out, piece->key);
	OUTBUF_PUT(out, "\", \"tsc\": ");
	put_typed_value(out, *piece, record);
	OUTBUF_PUT(out, ", \"time\": ");
	put_seconds(out, pmclog_file_part(log, record->part), record->time);
	while ((++piece)->value != VALUE_END) {
		OUTBUF_PUT(out, ", \"");
		outbuf_puts(out, piece->key);
		OUTBUF_PUT(out, "\": ");
		put_typed_value(out, *piece, record);
	}
}

void
json_render(struct outbuf *out, const struct pmclog_record *record,
    const struct record_style *style)
{
	const struct piece *template = template_of(&lines, record);

	if (template == NULL)
		return;
	if (style->numbers)
		put_with_numbers(out, template, record, style->log);
	else
		template_render(out, template, DIALECT_JSON, record);
	if (pmclog_is_sample(record))
		json_put_sample(out, record, style);
	OUTBUF_PUT(out, "}\n");
}
