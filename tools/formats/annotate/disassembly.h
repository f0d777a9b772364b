/* The instructions of some code, from the system's objdump. */
#ifndef FORMATS_ANNOTATE_DISASSEMBLY_H
#define FORMATS_ANNOTATE_DISASSEMBLY_H

#include "pmcimage.h"
#include "tools/formats/outbuf.h"

/* The most bytes of one function. docs/limits.md states it. */
#define DISASSEMBLY_MAX ((uint64_t)1 << 20)

struct instruction {
	uint64_t vaddr;
	const char *words;  /* any bytes */
	const char *target; /* the symbol that it calls or jumps to, or NULL */
};

struct disassembly {
	struct instruction *all; /* by vaddr; none if the code is not at hand */
	size_t count;
	struct outbuf output;
	bool lacks_scratch; /* it failed for a file in $TMPDIR */
};

/* If it fails, why says so. Release the disassembly either way. */
bool disassemble(struct disassembly *, struct pmcimage *, uint64_t start,
    uint64_t end, struct outbuf *why);
void disassembly_release(struct disassembly *);

#endif
