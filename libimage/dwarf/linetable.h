/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * A unit's table of lines. It is decoded here because the libdwarf of 2021
 * starts each sequence of DWARF 5 in file 0, not 1, and so gives wrong files.
 */
#pragma once

#include "libimage/symtab/spans.h"
#include "libpmclog/support/cursor.h"

struct line_row {
	uint64_t address;
	uint32_t file, line;
};

/* All zero is an empty one. */
struct line_table {
	struct line_row *rows;
	size_t row_count;
	struct spans sequences; /* each item is an index in firsts */
	size_t *firsts;		/* the row at which each starts */
	size_t sequence_count;
};

struct line_header {
	unsigned version, offset_size;
	uint8_t step, line_range, opcode_base;
	int line_base;
	const uint8_t *operand_counts; /* of the opcodes from 1 on */
	struct cursor files, program;
};

/* Reads the header of the table at `c`. Returns false if it is not valid. */
bool line_header_read(struct line_header *header, struct cursor c);

/*
 * Keeps the sequences that start in the code, with bias taken off their
 * addresses. Returns 0, ENOEXEC or ENOMEM, and after an error has no rows.
 */
int line_table_read(struct line_table *table, struct cursor c,
    const struct spans *code, uint64_t bias);

/* The row that holds at vaddr, or NULL. */
const struct line_row *line_table_find(const struct line_table *table,
    uint64_t vaddr);

void line_table_release(struct line_table *table);
