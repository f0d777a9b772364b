/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * An image's machine code: its functions, and the calls and jumps that leave
 * them. Each part is read when it is first needed. Threads may share it.
 */
#pragma once

#include "libimage/image/image.h"
#include "libimage/symtab/symbols.h"

/* Where a call or a jump goes. */
struct target {
	enum {
		TARGET_INDIRECT, /* it is decided at run time */
		TARGET_VADDR,
		TARGET_NAME /* a relocation names a symbol of another image */
	} kind;
	uint64_t vaddr;
	const char *name;
};

struct function_exit {
	uint64_t end; /* the vaddr after the instruction */
	bool is_call;
	struct target target;
};

/* The vaddrs of a function. If none is known, start equals end. */
struct function_bounds {
	uint64_t start, end;
	uint64_t entry; /* start, but for a cold part: its function's start */
	const struct symbol *symbol; /* NULL if only unwinding data tells */
};

/* What is known of each byte of a function. */
#define BYTE_STARTS_INSTRUCTION 0x1
#define BYTE_HAS_FRAME 0x2 /* the frame pointer is this function's own */

struct function {
	bool is_decoded;    /* if not, the rest is empty */
	bool has_frame;	    /* it sets one up before its first branch */
	bool is_trampoline; /* it starts with an indirect jump */
	struct function_exit *exits;
	size_t exit_count;
	uint8_t *bytes; /* BYTE_ flags, from its start on */
};

enum call_verdict {
	CALL_UNKNOWN, /* the code cannot be read */
	CALL_ABSENT,
	CALL_PRESENT
};

/*
 * The functions below accept any image. They report nothing for one that was
 * not found or cannot be decoded. If out of memory, they report nothing and set
 * `*out_of_memory`.
 */

/* Whether the image has any code that can be decoded. */
bool machine_code_exists(struct pmcimage *image, bool *out_of_memory);

/* Whether a call ends at `vaddr`. If so, sets `*target`. */
enum call_verdict machine_code_call_before(struct pmcimage *image,
    uint64_t vaddr, struct target *target, bool *out_of_memory);

/* The function that holds `vaddr`. */
struct function_bounds machine_code_bounds(struct pmcimage *image,
    uint64_t vaddr, bool *out_of_memory);

/* Decodes a function. The result is never NULL, and lasts with the image. */
const struct function *machine_code_function(struct pmcimage *image,
    struct function_bounds bounds, bool *out_of_memory);

/* Whether the frame pointer at `vaddr` is known to be that function's own. */
bool machine_code_has_frame(struct pmcimage *image, uint64_t vaddr,
    bool *out_of_memory);

/*
 * Sets `*symbols` to the symbols whose name is the `length` bytes at `name`,
 * the most visible first. Returns how many there are.
 */
size_t machine_code_symbols(struct pmcimage *image, const char *name,
    size_t length, const struct symbol *const **symbols, bool *out_of_memory);

void machine_code_free(struct machine_code *code);
