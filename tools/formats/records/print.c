/* SPDX-License-Identifier: BSD-2-Clause */
/* Records as `pmcstat -R` prints them. */
#include <inttypes.h>

#include "tools/formats/digits.h"

#include "namedpcs.h"
#include "render.h"
#include "template.h"

/* clang-format off */
#define INT(before, member)	MEMBER(before, INT32, member)
#define HEX(before, member)	MEMBER(before "0x", HEX32, member)
#define ADDRESS(member)		MEMBER(" 0x", HEX64, member)
#define NAME(value)		DERIVED(" \"", value)
#define END			DERIVED("", END)
#define LAST_NAME(value)	NAME(value), DERIVED("\"", END)

static const struct templates lines = { .by_type = {
	[PMCLOG_TYPE_UNKNOWN] = PIECES(
	    DERIVED("unknown   ", WIRE_TYPE), INT(" ", length), END),
	[PMCLOG_TYPE_DROPNOTIFY] = PIECES(
	    DERIVED("drop      ", END)),
	[PMCLOG_TYPE_INITIALIZE] = PIECES(
	    HEX("initlog   ", version), LAST_NAME(CPU_NAME)),
	[PMCLOG_TYPE_PCSAMPLE] = PIECES(
	    HEX("sample    ", pmcid), INT(" ", pid), DERIVED(" 0x", LEAF),
	    DERIVED(" ", MODE), END),
	[PMCLOG_TYPE_PMCALLOCATE] = PIECES(
	    HEX("allocate  ", pmcid), NAME(EVENT_NAME), HEX("\" ", flags), END),
	[PMCLOG_TYPE_PMCALLOCATEDYN] = PIECES(
	    HEX("allocatedyn ", pmcid), NAME(TEXT), HEX("\" ", flags), END),
	[PMCLOG_TYPE_PMCATTACH] = PIECES(
	    HEX("attach    ", pmcid), INT(" ", pid), LAST_NAME(TEXT)),
	[PMCLOG_TYPE_PMCDETACH] = PIECES(
	    HEX("detach    ", pmcid), INT(" ", pid), END),
	[PMCLOG_TYPE_PROCCSW] = PIECES(
	    HEX("cswval    ", pmcid), INT(" ", pid), MEMBER(" ", INT64, value),
	    END),
	[PMCLOG_TYPE_PROCEXIT] = PIECES(
	    HEX("exitval   ", pmcid), INT(" ", pid), MEMBER(" ", INT64, value),
	    END),
	[PMCLOG_TYPE_PROCEXEC] = PIECES(
	    HEX("exec      ", pmcid), INT(" ", pid), ADDRESS(baseaddr),
	    ADDRESS(dynaddr), LAST_NAME(TEXT)),
	[PMCLOG_TYPE_PROCFORK] = PIECES(
	    INT("fork      ", pid), INT(" ", child), END),
	[PMCLOG_TYPE_SYSEXIT] = PIECES(
	    INT("exit      ", pid), END),
	[PMCLOG_TYPE_USERDATA] = PIECES(
	    HEX("userdata  ", data), END),
	[PMCLOG_TYPE_MAP_IN] = PIECES(
	    INT("map-in    ", pid), ADDRESS(start), LAST_NAME(TEXT)),
	[PMCLOG_TYPE_MAP_OUT] = PIECES(
	    INT("map-out   ", pid), ADDRESS(start), ADDRESS(end), END),
	[PMCLOG_TYPE_CALLCHAIN] = PIECES(
	    INT("callchain ", pid), HEX(" ", pmcid), INT(" ", cpu),
	    INT(" ", depth), DERIVED(" ", MODE), END),
	[PMCLOG_TYPE_PROC_CREATE] = PIECES(
	    INT("create    ", pid), MEMBER(" ", HEX32, flags), LAST_NAME(TEXT)),
	[PMCLOG_TYPE_THR_CREATE] = PIECES(
	    INT("thr-create ", tid), INT(" ", pid), MEMBER(" ", HEX32, flags),
	    LAST_NAME(TEXT)),
	[PMCLOG_TYPE_THR_EXIT] = PIECES(
	    INT("thr-exit  ", tid), END),
	},
	.old_exec = PIECES(
	    HEX("exec      ", pmcid), INT(" ", pid), ADDRESS(entryaddr),
	    LAST_NAME(TEXT)),
	.counted_drop = PIECES(
	    HEX("drop      ", pmcid), INT(" ", cpu), HEX(" ", flags),
	    MEMBER(" ", UINT32, dropped), END),
	.note = PIECES(
	    HEX("userdata  ", data), END),
};
/* clang-format on */

static void
put_pc_lines(struct outbuf *out, const pmclog_word *pcs, uint32_t count)
{
	char *at = outbuf_reserve(out, (size_t)PC_MAX * (count + 1));

	if (at == NULL)
		return;
	for (uint32_t i = 0; i < count; i++)
		at = put_hex(PUT(at, "\n...       0x"), pcs[i]);
	outbuf_extend(out, at);
}

/* As in " inner (a.h:3) in outer (a.c:9) @ /bin/a". */
static void
describe_pc(struct outbuf *out, const struct named_pc *pc,
    const struct record_style *style)
{
	(void)style;
	for (int i = pc->count; i-- > 0;) {
		const struct pmcimage_frame *frame = &pc->frames[i];

		outbuf_puts(out, i == pc->count - 1 ? " " : " in ");
		outbuf_escape(out, DIALECT_TERMINAL, frame->name);
		if (frame->position.file == NULL || frame->position.line == 0)
			continue;
		outbuf_puts(out, " (");
		outbuf_escape(out, DIALECT_TERMINAL, frame->position.file);
		outbuf_printf(out, ":%" PRIu32 ")", frame->position.line);
	}
	if (pc->image != NULL) {
		outbuf_puts(out, " @ ");
		outbuf_escape(out, DIALECT_TERMINAL, pc->image->path);
	}
}

/* A PCSAMPLE has its one address in its first line. */
static void
put_named_lines(struct outbuf *out, const struct pmclog_record *sample,
    const struct record_style *style)
{
	struct pmcimage_place places[PMCLOG_DEPTH_MAX];

	locate_sample(style, sample, places);
	for (uint32_t i = 0; i < sample->depth; i++) {
		if (sample->type == PMCLOG_TYPE_CALLCHAIN)
			put_pc_lines(out, &sample->pcs[i], 1);
		put_named_pc(out, places[i], style, describe_pc);
	}
}

/* Scripts get a path's bytes as pmcstat gives them. A terminal must not. */
void
print_render(struct outbuf *out, const struct pmclog_record *record,
    const struct record_style *style)
{
	const struct piece *template = template_of(&lines, record);

	if (template == NULL)
		return;
	template_render(out, template,
	    style->for_terminal ? DIALECT_TERMINAL : DIALECT_RAW, record);
	if (style->timeline != NULL && pmclog_is_sample(record))
		put_named_lines(out, record, style);
	else if (record->type == PMCLOG_TYPE_CALLCHAIN)
		put_pc_lines(out, record->pcs, record->depth);
	OUTBUF_PUT(out, "\n");
}
