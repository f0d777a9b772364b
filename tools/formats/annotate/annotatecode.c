/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The instructions of a function around the sampled ones, under their lines.
 * One that was inlined is shown within the functions whose copies have most
 * samples.
 */
#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <unistd.h>

#include "libpmclog/support/array.h"
#include "libpmclog/support/path.h"
#include "pmcimage.h"
#include "tools/formats/outbuf.h"
#include "tools/formats/phrases.h"
#include "tools/formats/program.h"

#include "annotation.h"

/* The most bytes of one function. docs/limits.md states it. */
#define DISASSEMBLY_MAX ((uint64_t)1 << 20)

struct asm_line {
	uint64_t vaddr;
	const char *words;  /* any bytes */
	const char *target; /* the symbol that it calls or jumps to, or NULL */
};

struct disassembly {
	struct asm_line *all; /* by vaddr; none if the code is not available */
	size_t count;
	struct outbuf output;
	bool lacks_scratch; /* it failed for a file in $TMPDIR */
};

static enum program_result
run(const char *objdump, const char *path, struct outbuf *output,
    struct outbuf *why)
{
	return (program_run((const char *[]){ objdump, "-d", "-z",
				"--no-show-raw-insn", path, NULL },
	    NULL, output, why));
}

/* GNU's often knows only its own architecture, and LLVM's knows all. */
static enum program_result
run_any(const char *path, struct outbuf *output, struct outbuf *why)
{
	const char *chosen = getenv("OBJDUMP");
	enum program_result result;
	size_t size = why->size;

	if (chosen != NULL && chosen[0] != '\0')
		return (run(chosen, path, output, why));
	result = run("objdump", path, output, why);
	if (result == PROGRAM_SUCCEEDED || result == PROGRAM_NO_SCRATCH)
		return (result);
	outbuf_puts(why, "; ");
	result = run("llvm-objdump", path, output, why);
	if (result == PROGRAM_SUCCEEDED)
		why->size = size;
	else if (result == PROGRAM_NOT_FOUND)
		outbuf_puts(why,
		    "; install LLVM, or set OBJDUMP to one that knows this architecture");
	return (result);
}

/* Joins the words with single blanks, and drops a label in the excerpt. */
static char *
tidy(char *words)
{
	char *end = words, *label;

	for (const char *at = words; *at != '\0'; at++)
		if (!isspace((unsigned char)*at))
			*end++ = *at;
		else if (end > words && end[-1] != ' ')
			*end++ = ' ';
	*(end > words && end[-1] == ' ' ? end - 1 : end) = '\0';
	if ((label = strstr(words, " <.text")) != NULL ||
	    (label = strstr(words, " <$")) != NULL)
		*label = '\0';
	return (words);
}

/*
 * Every branch starts with one of these letters. Data may look like an address.
 */
static const char *
target_of(const char *words, struct pmcimage *image)
{
	const char *operand = strrchr(words, ' ');
	struct pmcimage_symbol symbol;
	uint64_t vaddr;
	char *end;

	if (operand == NULL || strchr("bcj", words[0]) == NULL ||
	    operand != strchr(words, ' '))
		return (NULL);
	vaddr = strtoull(operand + 1, &end, 16);
	if (*end != '\0' || pmcimage_symbol_at(image, vaddr, &symbol) <= 0 ||
	    symbol.start != vaddr)
		return (NULL);
	return (symbol.name);
}

/* A module's calls are not linked yet, so their targets are false. */
static bool
parse(struct disassembly *disassembly, struct pmcimage *image)
{
	struct pmcimage_code code;
	bool is_linked = pmcimage_code_of(image, &code) > 0 &&
	    !code.is_relocatable;
	char *rest, *line;

	outbuf_string(&disassembly->output);
	if (disassembly->output.error != 0)
		return (false);
	for (rest = disassembly->output.bytes;
	     (line = strsep(&rest, "\n")) != NULL;) {
		struct asm_line next = { .vaddr = strtoull(line, &line, 16) };
		size_t count = disassembly->count;

		if (line[0] != ':' || !isspace((unsigned char)line[1]) ||
		    (count > 0 &&
			next.vaddr <= disassembly->all[count - 1].vaddr))
			continue;
		next.words = tidy(line + 1);
		next.target = is_linked ? target_of(next.words, image) : NULL;
		if (!ARRAY_ADD(disassembly->all, disassembly->count, &next))
			return (false);
	}
	return (true);
}

static bool
disassemble(struct disassembly *disassembly, struct pmcimage *image,
    uint64_t start, uint64_t end, struct outbuf *why)
{
	enum program_result result = PROGRAM_SUCCEEDED;
	char path[PATH_MAX];
	int fd, written;

	*disassembly = (struct disassembly){ .output = {
						 .fd = OUTBUF_IN_MEMORY } };
	if (image == NULL || end - start > DISASSEMBLY_MAX)
		return (true);
	if ((fd = temporary_open(path, why)) < 0) {
		disassembly->lacks_scratch = true;
		return (false);
	}
	if ((written = pmcimage_write_excerpt(image, start, end, fd)) < 0) {
		temporary_explain(why, errno);
		result = PROGRAM_NO_SCRATCH;
	}
	close(fd);
	if (written > 0)
		result = run_any(path, &disassembly->output, why);
	unlink(path);
	disassembly->lacks_scratch = result == PROGRAM_NO_SCRATCH;
	if (result != PROGRAM_SUCCEEDED)
		return (false);
	if (written == 0 || parse(disassembly, image))
		return (true);
	outbuf_puts(why, strerror(ENOMEM));
	return (false);
}

/*
 * Runs the system's objdump. On failure, `why` has the cause. Release the
 * result either way.
 */
static void
disassembly_release(struct disassembly *disassembly)
{
	free(disassembly->all);
	free(disassembly->output.bytes);
}

/* Instructions that are shown on each side of a sampled one. */
#define CONTEXT 12

/* More than any instruction has. */
#define INSTRUCTION_BYTES 16

/* The code of one symbol, and the sampled frames in it. */
struct code_piece {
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
static struct code_piece
piece_from(struct annotation *annotation, size_t first)
{
	const struct frame *const *frames = annotation->sampled + first;
	struct pmcimage_place place = frames[0]->place;
	struct code_piece piece = { .annotation = annotation,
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
holds_all(const struct code_piece *piece)
{
	return (piece->code.count > 0 &&
	    piece->code.all[0].vaddr <= piece->frames[0]->place.vaddr);
}

/* With no code, each address stands for an instruction. */
static bool
score(struct code_piece *piece)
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
put_heading(const struct code_piece *piece)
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
put_position(struct code_piece *piece, struct pmcimage_position position,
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
put_instruction(const struct code_piece *piece, size_t index)
{
	const struct asm_line *instruction = &piece->code.all[index];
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
is_near_sample(const struct code_piece *piece, size_t index)
{
	for (size_t i = index > CONTEXT ? index - CONTEXT : 0;
	     i <= index + CONTEXT && i < piece->code.count; i++)
		if (piece->scores[i].total > 0)
			return (true);
	return (piece->annotation->columns->view->rows == 0);
}

/* The innermost of an instruction's frames that is the function, or -1. */
static int
own_frame(const struct code_piece *piece, const struct pmcimage_frame *frames,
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
put_instructions(struct code_piece *piece)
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
put_piece(struct code_piece *piece)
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
	const struct code_piece *a = left, *b = right;

	return (a->total != b->total ? COMPARE(b->total, a->total) :
				       COMPARE(a->frames, b->frames));
}

/* Fills in pieces, which has room for all frames. Returns how many, or 0. */
static size_t
find_pieces(struct annotation *annotation, struct code_piece *pieces)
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
show_piece(struct code_piece *piece, struct format_failure *failure)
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
	struct code_piece *pieces;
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
