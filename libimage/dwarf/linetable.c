/* SPDX-License-Identifier: BSD-2-Clause */
/* Runs the program of a line table, as section 6.2 of DWARF 5 defines it. */
#include <errno.h>

#include "libpmclog/support/array.h"

#include "linetable.h"

enum opcode {
	OP_EXTENDED,
	OP_COPY,
	OP_ADVANCE_PC,
	OP_ADVANCE_LINE,
	OP_SET_FILE,
	OP_CONST_ADD_PC = 8,
	OP_FIXED_ADVANCE_PC
};

enum extended_opcode {
	OP_END_SEQUENCE = 1,
	OP_SET_ADDRESS
};

struct state {
	struct line_table *table;
	const struct spans *code;
	uint64_t bias;
	struct line_header header;

	struct line_row row;
	size_t first; /* the row at which the sequence began */
	bool goes_back, out_of_memory;
};

bool
line_header_read(struct line_header *header, struct cursor c)
{
	struct cursor *rest = &header->files, *program = &header->program;

	*program = cursor_dwarf_part(&c, &header->offset_size);
	header->version = cursor_get16(program);
	cursor_take(program, header->version >= 5 ? 2 : 0); /* address sizes */
	*rest = cursor_part(program,
	    cursor_get_sized(program, header->offset_size));
	header->step = cursor_get8(rest);
	cursor_take(rest, header->version >= 4 ? 2 : 1); /* VLIW, statements */
	header->line_base = (cursor_get8(rest) ^ 0x80) - 0x80;
	header->line_range = cursor_get8(rest);
	header->opcode_base = cursor_get8(rest);
	header->operand_counts = cursor_take(rest, header->opcode_base - 1U);
	return (!c.overrun && !program->overrun && !rest->overrun &&
	    header->version >= 2 && header->version <= 5 &&
	    header->line_range > 0);
}

static void
start_sequence(struct state *state)
{
	state->row = (struct line_row){ .address = -state->bias,
		.file = 1,
		.line = 1 };
	state->first = state->table->row_count;
	state->goes_back = false;
}

/* Of several rows at one address, the last holds. */
static void
add_row(struct state *state)
{
	struct line_table *table = state->table;
	struct line_row *rows = table->rows;
	size_t count = table->row_count;

	if (count > state->first) {
		state->goes_back |= state->row.address <
		    rows[count - 1].address;
		if (state->row.address == rows[count - 1].address) {
			rows[count - 1] = state->row;
			return;
		}
	}
	state->out_of_memory |= !ARRAY_ADD(table->rows, table->row_count,
	    &state->row);
}

/* A linker leaves the sequences of discarded code outside the code. */
static void
end_sequence(struct state *state)
{
	struct line_table *table = state->table;
	size_t *firsts = array_room(table->firsts, table->sequence_count,
	    sizeof(size_t));
	uint64_t start;

	add_row(state);
	if (firsts != NULL)
		table->firsts = firsts;
	if ((state->out_of_memory |= firsts == NULL))
		return;
	start = table->rows[state->first].address;
	if (!state->goes_back && spans_find(state->code, start) != NULL)
		state->out_of_memory = !spans_add(&table->sequences, start,
		    state->row.address, table->sequence_count);
	firsts[table->sequence_count++] = state->first;
	start_sequence(state);
}

static void
run_extended(struct state *state, struct cursor *c)
{
	struct cursor operands = cursor_part(c, cursor_get_leb(c, false));
	uint8_t opcode = cursor_get8(&operands);

	if (opcode == OP_END_SEQUENCE)
		end_sequence(state);
	else if (opcode == OP_SET_ADDRESS)
		state->row.address = cursor_get_sized(&operands,
					 operands.left == 4 ? 4 : 8) -
		    state->bias;
}

static void
advance(struct state *state, uint8_t opcode)
{
	state->row.address += (uint64_t)state->header.step *
	    ((opcode - state->header.opcode_base) / state->header.line_range);
}

static void
run_standard(struct state *state, struct cursor *c, uint8_t opcode)
{
	struct line_row *row = &state->row;

	switch (opcode) {
	case OP_COPY:
		add_row(state);
		break;
	case OP_ADVANCE_PC:
		row->address += state->header.step * cursor_get_leb(c, false);
		break;
	case OP_ADVANCE_LINE:
		row->line += cursor_get_leb(c, true);
		break;
	case OP_SET_FILE:
		row->file = cursor_get_leb(c, false);
		break;
	case OP_CONST_ADD_PC:
		advance(state, UINT8_MAX);
		break;
	case OP_FIXED_ADVANCE_PC:
		row->address += cursor_get16(c);
		break;
	default:
		for (int i = 0; i < state->header.operand_counts[opcode - 1];
		     i++)
			cursor_get_leb(c, false);
	}
}

static void
run_one(struct state *state, struct cursor *c)
{
	uint8_t opcode = cursor_get8(c);

	if (opcode == OP_EXTENDED) {
		run_extended(state, c);
	} else if (opcode < state->header.opcode_base) {
		run_standard(state, c, opcode);
	} else {
		advance(state, opcode);
		state->row.line += state->header.line_base +
		    (opcode - state->header.opcode_base) %
			state->header.line_range;
		add_row(state);
	}
}

int
line_table_read(struct line_table *table, struct cursor c,
    const struct spans *code, uint64_t bias)
{
	struct state state = { .table = table, .code = code, .bias = bias };

	if (!line_header_read(&state.header, c))
		return (ENOEXEC);
	c = state.header.program;
	start_sequence(&state);
	while (c.left > 0 && !c.overrun && !state.out_of_memory)
		run_one(&state, &c);
	if (c.overrun || state.out_of_memory ||
	    state.first < table->row_count) {
		line_table_release(table);
		return (state.out_of_memory ? ENOMEM : ENOEXEC);
	}
	spans_finish(&table->sequences);
	return (0);
}

const struct line_row *
line_table_find(const struct line_table *table, uint64_t vaddr)
{
	const struct span *sequence = spans_find(&table->sequences, vaddr);
	size_t first, end, at;

	if (sequence == NULL)
		return (NULL);
	first = table->firsts[sequence->item];
	end = sequence->item + 1 < table->sequence_count ?
	    table->firsts[sequence->item + 1] :
	    table->row_count;
	BISECT(at, first + 1, end, table->rows[at].address <= vaddr);
	return (&table->rows[at - 1]);
}

void
line_table_release(struct line_table *table)
{
	free(table->rows);
	free(table->firsts);
	spans_release(&table->sequences);
	*table = (struct line_table){ 0 };
}
