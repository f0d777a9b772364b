/* The functions that a gmon file speaks of, as a table for gprof -S. */
#include <errno.h>
#include <inttypes.h>

#include "gmons.h"
#include "statstyle.h"
#include "tools/formats/escape.h"

struct writer {
	struct outbuf *out;
	const struct gmon *gmon;
	struct pmcimage *image;
	struct table starts; /* that have been written */
};

/* gprof stretches a function to the next, so a bare address gets a line too. */
static void
put_function(struct writer *writer, uint64_t vaddr)
{
	struct pmcimage_symbol symbol = { .name = NULL, .start = vaddr };
	int found = pmcimage_symbol_at(writer->image, vaddr, &symbol);
	uint32_t row = table_add(&writer->starts, &symbol.start,
	    sizeof(symbol.start), 1);

	if (found < 0 || row == TABLE_NO_ROW) {
		outbuf_fail(writer->out, ENOMEM);
		return;
	}
	if (writer->starts.rows[row].count > 1)
		return;
	outbuf_printf(writer->out, "%" PRIx64 " T ",
	    symbol.start - writer->gmon->origin);
	if (found > 0)
		outbuf_escape(writer->out, DIALECT_WORD, symbol.name);
	else
		outbuf_printf(writer->out, "0x%" PRIx64, vaddr);
	outbuf_puts(writer->out, "\n");
}

/* The last line only ends the one before it. */
void
stat_gmon_symbols_write(struct outbuf *out, const struct profile *profile,
    const struct stat_style *stat)
{
	const struct gmon *gmon = stat->gmon;
	struct writer writer = { .out = out,
		.gmon = gmon,
		.image = stat->gmons->image_list->all[gmon->image].image };
	struct marks leaves = gmon->marks[MARK_LEAF];
	struct marks arcs = gmon->marks[MARK_ARC];

	(void)profile;
	for (size_t i = 0; i < leaves.count; i++)
		put_function(&writer, leaves.all[i].from);
	for (size_t i = 0; i < arcs.count; i++) {
		put_function(&writer, arcs.all[i].from);
		put_function(&writer, arcs.all[i].to);
	}
	outbuf_printf(out, "%" PRIx64 " T etext\n",
	    gmon->code.end - gmon->origin);
	table_release(&writer.starts);
}
