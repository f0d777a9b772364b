/* What placing an image needs of its ELF file, with no libelf types. */
#ifndef LIBIMAGE_ELF_ELFLAYOUT_H
#define LIBIMAGE_ELF_ELFLAYOUT_H

#include "blob.h"

/* Every bias of a program or a library is a multiple of it. */
#define SMALL_PAGE 4096

/* Far above any linker's output; it bounds the work for each map-in. */
#define CODE_SEGMENTS_MAX 256

/* In hex digits. A longer one is cut, as the header of a log cuts it. */
#define BUILD_ID_MAX 62

enum linkage {
	LINKED_FIXED,	    /* ET_EXEC */
	LINKED_MOVABLE,	    /* ET_DYN */
	LINKED_RELOCATABLE, /* ET_REL */
};

enum machine {
	MACHINE_OTHER,
	MACHINE_X86,
	MACHINE_POWERPC,
	MACHINE_ARM,
};

struct segment {
	uint64_t start, end; /* vaddrs */
	uint64_t offset;     /* of start, in the file */
};

struct elf_layout {
	enum linkage linkage;
	enum machine machine;
	unsigned word_size;
	bool big_endian;
	bool for_freebsd;
	uint64_t entry;
	uint64_t lowest;      /* the vaddr of the first loaded segment */
	char *interpreter;    /* or NULL */
	struct segment *code; /* the executable segments */
	size_t code_count;
	char build_id[BUILD_ID_MAX + 1];
};

/* Writes the bytes of a build id as its digits. */
void build_id_spell(char digits[BUILD_ID_MAX + 1], const uint8_t *,
    size_t size);

/* By its number in an ELF header. */
enum machine machine_of(unsigned number);

/* Call it before the others. */
bool elf_start(void);

/* These return 0, ENOEXEC for what is not sound, or another errno value. */
int elf_read_layout(const struct blob *, struct elf_layout *);
int elf_layout_add_code(struct elf_layout *, struct segment);

/* The executable segment with most of these bytes of the file, or NULL. */
const struct segment *elf_layout_code_in(const struct elf_layout *,
    uint64_t offset, uint64_t size);

static inline bool
elf_layout_has_code(const struct elf_layout *layout, uint64_t vaddr)
{
	for (size_t i = 0; i < layout->code_count; i++)
		if (vaddr >= layout->code[i].start &&
		    vaddr < layout->code[i].end)
			return (true);
	return (false);
}

/* The bias of a segment whose file is mapped at start from an offset on. */
static inline uint64_t
segment_bias(const struct segment *segment, uint64_t start, uint64_t offset)
{
	return (start - offset + segment->offset - segment->start);
}

void elf_layout_release(struct elf_layout *);

#endif
