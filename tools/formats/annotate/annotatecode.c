/*
 * The instructions of a function around the sampled ones, under their lines.
 * One that was inlined is shown within the functions whose copies have most
 * samples.
 */
#include <inttypes.h>

#include "libpmclog/support/array.h"
#include "libpmclog/support/path.h"

#include "annotation.h"
#include "disassembly.h"
#include "tools/formats/phrases.h"

/* Instructions that are shown on each side of a sampled one. */
#define CONTEXT 12

/* More than any instruction has. */
#define INSTRUCTION_BYTES 16

/* The code of one symbol, and the sampled frames in it. */
struct piece {
	struct annotation *annotation;
	const struct frame *const *frames;
	size_t count;
	uint64_t total;
	struct pmcimage_symbol symbol; /* it may have no name */
	struct disassembly code;
	struct score *scores;		   /* of each instruction */
	struct pmcimage_position position; /* of the last that was written */
	const char *inlined;		   /* what that belonged to, or NULL */
	struct source source;		   /* of that position */
};

static int
by_address(const void *left, const void *right)
{
	const struct frame *a = *(const struct frame *const *)left;
	const struct frame *b = *(const struct frame *const *)right;

	if (a->place.vaddr != b->place.vaddr)
		return (COMPARE(a->place.vaddr, b->place.vaddr));
	return (COMPARE(a, b));
}

/* Code with no symbol is read from its start, if that is known. */
static struct piece
piece_from(struct annotation *annotation, size_t first)
{
	const struct frame *const *frames = annotation->sampled + first;
	struct pmcimage_place place = frames[0]->place;
	struct piece piece = { .annotation = annotation,
		.frames = frames,
		.count = 1 };
	struct pmcimage_symbol *symbol = &piece.symbol;
	uint64_t start = frames[0]->function.start;
	bool has_symbol = pmcimage_symbol_at(place.image, place.vaddr, symbol) >
	    0;

	while (first + piece.count < annotation->count &&
	    (has_symbol ?
		    frames[piece.count]->place.vaddr < symbol->end :
		    frames[piece.count]->function.start == start && start != 0))
		piece.count++;
	if (!has_symbol)
		*symbol = (struct pmcimage_symbol){ .name = NULL,
			.start = frames[0]->function.is_inlined ? place.vaddr :
								  start,
			.end = frames[piece.count - 1]->place.vaddr +
			    INSTRUCTION_BYTES };
	return (piece);
}

static bool
holds_all(const struct piece *piece)
{
	return (piece->code.count > 0 &&
	    piece->code.all[0].vaddr <= piece->frames[0]->place.vaddr);
}

/* With no code, each address stands for an instruction. */
static bool
score(struct piece *piece)
{
	const struct disassembly *code = &piece->code;
	size_t at = 0;

	for (size_t i = 0; i < piece->count; i++) {
		uint64_t vaddr = piece->frames[i]->place.vaddr;

		if (holds_all(piece))
			while (at + 1 < code->count &&
			    code->all[at + 1].vaddr <= vaddr)
				at++;
		else if (piece->frames[at]->place.vaddr != vaddr)
			at = i;
		*number_of(piece->annotation, piece->frames[i]) = at;
	}
	piece->scores = annotation_scores(piece->annotation,
	    holds_all(piece) ? code->count : piece->count);
	return (piece->scores != NULL);
}

static void
put_heading(const struct piece *piece)
{
	const struct columns *columns = piece->annotation->columns;
	struct pmcimage_code code;

	section_start_remark(columns);
	outbuf_puts(columns->out, "code");
	if (piece->symbol.name != NULL) {
		outbuf_puts(columns->out, " of ");
		describe_symbol(columns->out, piece->symbol.name);
	}
	if (!holds_all(piece))
		outbuf_puts(columns->out,
		    " is not at hand; its sampled addresses");
	else if (pmcimage_code_of(piece->frames[0]->place.image, &code) > 0 &&
	    code.is_relocatable)
		outbuf_puts(columns->out,
		    ", whose calls and data are not linked yet");
	outbuf_puts(columns->out, ":\n");
}

static bool
put_position(struct piece *piece, struct pmcimage_position position,
    const char *inlined)
{
	const struct columns *columns = piece->annotation->columns;

	if (position.file == NULL || position.line == 0 ||
	    (compare_positions(position, piece->position) == 0 &&
		inlined == piece->inlined))
		return (true);
	if (position.file != piece->position.file &&
	    !sources_find(&piece->annotation->sources, position.file,
		piece->frames[0]->place, &piece->source))
		return (false);
	piece->position = position;
	piece->inlined = inlined;
	section_start_remark(columns);
	columns_paint(columns, PAINT_FAINT);
	outbuf_escape(columns->out, DIALECT_TERMINAL, path_name(position.file));
	outbuf_printf(columns->out, ":%" PRIu32, position.line);
	if (inlined != NULL) {
		outbuf_puts(columns->out, " (inlined: ");
		outbuf_escape(columns->out, DIALECT_TERMINAL, inlined);
		outbuf_puts(columns->out, ")");
	}
	source_put_line(columns->out, &piece->source, position.line);
	columns_paint(columns, PAINT_OFF);
	outbuf_puts(columns->out, "\n");
	return (true);
}

static void
put_instruction(const struct piece *piece, size_t index)
{
	const struct instruction *instruction = &piece->code.all[index];
	struct outbuf *out = piece->annotation->columns->out;

	columns_put_sparse(piece->annotation->columns, piece->scores[index]);
	outbuf_printf(out, "  0x%" PRIx64 "  ", instruction->vaddr);
	outbuf_escape(out, DIALECT_TERMINAL, instruction->words);
	if (instruction->target != NULL) {
		outbuf_puts(out, " <");
		describe_symbol(out, instruction->target);
		outbuf_puts(out, ">");
	}
	outbuf_puts(out, "\n");
}

static bool
is_near_sample(const struct piece *piece, size_t index)
{
	for (size_t i = index > CONTEXT ? index - CONTEXT : 0;
	     i <= index + CONTEXT && i < piece->code.count; i++)
		if (piece->scores[i].total > 0)
			return (true);
	return (piece->annotation->columns->view->rows == 0);
}

/* The innermost of an instruction's frames that is the function, or -1. */
static int
own_frame(const struct piece *piece, const struct pmcimage_frame *frames,
    int count)
{
	const char *name = piece->frames[0]->function.name;

	while (name != NULL && count > 0 &&
	    (frames[count - 1].name == NULL ||
		strcmp(frames[count - 1].name, name) != 0))
		count--;
	return (name == NULL ? 0 : count - 1);
}

static bool
put_instructions(struct piece *piece)
{
	struct pmcimage_frame frames[PMCIMAGE_FRAMES_MAX];
	size_t next = SIZE_MAX; /* after the last that was written */

	for (size_t i = 0; i < piece->code.count; i++) {
		int count, own;

		if (!is_near_sample(piece, i))
			continue;
		count =
		    frames_of_place(&piece->annotation->columns->view->names,
			(struct pmcimage_place){
			    .image = piece->frames[0]->place.image,
			    .vaddr = piece->code.all[i].vaddr },
			frames);
		if (count < 0)
			return (false);
		if ((own = own_frame(piece, frames, count)) < 0 &&
		    piece->scores[i].total == 0)
			continue;
		if (next != i && i > 0)
			annotation_put_gap(piece->annotation);
		if (own >= 0 &&
		    !put_position(piece, frames[own].position,
			own + 1 < count ? frames[own + 1].name : NULL))
			return (false);
		put_instruction(piece, i);
		next = i + 1;
	}
	if (next != piece->code.count)
		annotation_put_gap(piece->annotation);
	return (true);
}

static bool
put_piece(struct piece *piece)
{
	const struct columns *columns = piece->annotation->columns;

	put_heading(piece);
	if (holds_all(piece))
		return (put_instructions(piece));
	for (size_t i = 0; i < piece->count; i++) {
		if (piece->scores[i].total == 0)
			continue;
		columns_put_sparse(columns, piece->scores[i]);
		outbuf_printf(columns->out, "  0x%" PRIx64 "\n",
		    piece->frames[i]->place.vaddr);
	}
	return (true);
}

static int
by_total(const void *left, const void *right)
{
	const struct piece *a = left, *b = right;

	return (a->total != b->total ? COMPARE(b->total, a->total) :
				       COMPARE(a->frames, b->frames));
}

/* Fills in pieces, which has room for all frames. Returns how many, or 0. */
static size_t
find_pieces(struct annotation *annotation, struct piece *pieces)
{
	struct score *scores;
	size_t count = 0;

	qsort(annotation->sampled, annotation->count, sizeof(struct frame *),
	    by_address);
	for (size_t at = 0; at < annotation->count; count++) {
		pieces[count] = piece_from(annotation, at);
		for (size_t i = 0; i < pieces[count].count; i++)
			*number_of(annotation,
			    annotation->sampled[at++]) = count;
	}
	if ((scores = annotation_scores(annotation, count)) == NULL)
		return (0);
	for (size_t i = 0; i < count; i++)
		pieces[i].total = scores[i].total;
	free(scores);
	qsort(pieces, count, sizeof(*pieces), by_total);
	return (count);
}

static bool
show_piece(struct piece *piece, struct format_failure *failure)
{
	bool ok = true;

	if (disassemble(&piece->code, piece->frames[0]->place.image,
		piece->symbol.start, piece->symbol.end, &failure->words))
		ok = score(piece) && put_piece(piece);
	else
		failure->kind = piece->code.lacks_scratch ? FAILURE_SCRATCH :
							    FAILURE_PROGRAM;
	disassembly_release(&piece->code);
	free(piece->scores);
	return (ok);
}

bool
annotate_code(struct annotation *annotation)
{
	const struct columns *columns = annotation->columns;
	const struct view *view = columns->view;
	struct piece *pieces;
	size_t count, shown;
	bool ok;

	if (annotation->sampled[0]->image == NULL)
		return (true);
	pieces = array_new(annotation->count, sizeof(*pieces));
	count = pieces == NULL ? 0 : find_pieces(annotation, pieces);
	shown = view->rows == 0 || count < view->rows ? count : view->rows;
	ok = count > 0;
	for (size_t i = 0;
	     ok && i < shown && view->failure->kind == FAILURE_NONE; i++)
		ok = show_piece(&pieces[i], view->failure);
	if (shown < count) {
		section_start_remark(columns);
		outbuf_printf(columns->out,
		    "[code in %zu more; --rows 0 shows all]\n", count - shown);
	}
	free(pieces);
	return (ok);
}
