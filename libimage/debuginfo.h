/*
 * The DWARF of one file, with no libdwarf types. One thread may use it at a
 * time.
 */
#ifndef LIBIMAGE_DEBUGINFO_H
#define LIBIMAGE_DEBUGINFO_H

#include "elffile.h"
#include "pmcimage.h"

struct debuginfo;

bool debuginfo_is_in(const struct elf_file *);

/*
 * Copies the sections and lists the units, but reads none of them. The file may
 * then be closed. NULL means no memory.
 */
struct debuginfo *debuginfo_open(struct elf_file *);
void debuginfo_free(struct debuginfo *);

/*
 * As pmcimage_frames_at(), but that the first frame may have only a position.
 */
int debuginfo_frames(struct debuginfo *, uint64_t vaddr, unsigned flags,
    struct pmcimage_frame *);

/* Whether anything has had to be left out so far. */
bool debuginfo_is_damaged(const struct debuginfo *);

#endif
