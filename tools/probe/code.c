/* SPDX-License-Identifier: BSD-2-Clause */
/* Describes executable segments, and remembers which have been told of. */
#include "compat/clock.h"
#include "compat/host.h"
#include "libpmclog/support/array.h"

#include "code.h"
#include "dlclose_lock.h"
#include "objects.h"
#include "shm.h"

#define BUILD_ID_NOTE 3

/* Marks of segments. One that is pushed out is only told of again. */
static _Atomic uint64_t told[256];

static void
find_build_id(struct probe_code *code, const char *notes, size_t size,
    size_t align)
{
	for (size_t at = 0; at + sizeof(ElfW(Nhdr)) <= size;) {
		const ElfW(Nhdr) *note = (const void *)(notes + at);
		size_t name = at + sizeof(*note);
		size_t id = (name + note->n_namesz + align - 1) & -align;

		if (note->n_namesz > size || note->n_descsz > size ||
		    id + note->n_descsz > size)
			return;
		if (note->n_type == BUILD_ID_NOTE && note->n_namesz == 4 &&
		    memcmp(notes + name, "GNU", 4) == 0) {
			code->id_size = MIN(note->n_descsz, PROBE_ID_MAX);
			memcpy(code->id, notes + id, code->id_size);
		}
		at = (id + note->n_descsz + align - 1) & -align;
	}
}

/* It is left empty if it is too long, and for the vdso. */
static void
find_path(char path[PROBE_PATH_SIZE], const struct object *object)
{
	size_t start = 0, size = strlen(object->name) + 1;

	if (object->headers == objects_resident(0)->headers) {
		host_program(path, PROBE_PATH_SIZE);
		return;
	}
	if (object->name[0] != '/' && strchr(object->name, '/') != NULL &&
	    getcwd(path, PROBE_PATH_SIZE) != NULL) {
		start = strlen(path);
		path[start++] = '/';
	}
	if ((start > 0 || object->name[0] == '/') &&
	    start + size <= PROBE_PATH_SIZE)
		memcpy(path + start, object->name, size);
	else
		path[0] = '\0';
}

static void
describe(struct probe_code *code, const struct object *object,
    const ElfW(Phdr) *segment)
{
	uintptr_t page = getpagesize(), start = object->bias + segment->p_vaddr;

	code->start = start & -page;
	code->end = (start + segment->p_memsz + page - 1) & -page;
	code->offset = segment->p_offset & -page;
	for (size_t i = 0; i < object->header_count; i++) {
		const ElfW(Phdr) *notes = &object->headers[i];
		uintptr_t address = object->bias + notes->p_vaddr;

		if (notes->p_type == PT_NOTE &&
		    object_segment(object, PT_LOAD, address) != NULL)
			find_build_id(code, at_address(address), notes->p_memsz,
			    notes->p_align == 8 ? 8 : 4);
	}
	find_path(code->path, object);
}

/*
 * With no segment, it is the pc's page, as of JIT code where a library once
 * lay.
 */
static bool
tell(struct probe_shm *shm, const struct object *object,
    const ElfW(Phdr) *segment, uintptr_t pc, bool is_resident)
{
	uintptr_t page = getpagesize();
	struct probe_code code = { .header = { .kind = PROBE_CODE,
				       .time = host_nanoseconds() },
		.start = pc & -page,
		.end = (pc & -page) + page,
		.is_resident = is_resident };

	if (segment != NULL)
		describe(&code, object, segment);
	return (shm_post(shm, &code.header,
	    offsetof(struct probe_code, path) + strlen(code.path) + 1));
}

void
code_start(struct probe_shm *shm)
{
	const struct object *program = objects_resident(0);

	for (size_t i = 0; i < nitems(told); i++)
		atomic_store_explicit(&told[i], 0, memory_order_relaxed);
	for (size_t i = 0; i < program->header_count; i++) {
		const ElfW(Phdr) *segment = &program->headers[i];

		if (segment->p_type == PT_LOAD &&
		    (segment->p_flags & PF_X) != 0)
			tell(shm, program, segment, 0, true);
	}
}

/*
 * The C library unloads modules of its own with no dlclose, so the name counts
 * too.
 */
static uint64_t
mark_of(const struct object *object, const ElfW(Phdr) *segment,
    bool is_resident)
{
	const uint64_t odd = 0x9e3779b97f4a7c15;
	uint64_t mark = host_fold((uintptr_t)segment, odd);

	if (is_resident)
		return (mark);
	mark = host_fold(mark ^ dlclose_count(), odd);
	for (const char *at = object->name; *at != '\0'; at++)
		mark = (mark ^ (unsigned char)*at) * odd;
	return (host_fold(mark, odd));
}

bool
code_announce(struct probe_shm *shm, const uint64_t *pcs, uint32_t depth)
{
	uintptr_t start = 0, size = 0; /* of the last frame's segment */

	for (uint32_t i = 0; i < depth; i++) {
		uintptr_t pc = pcs[i] - 1;
		const ElfW(Phdr) *segment;
		struct object object;
		bool is_resident;
		uint64_t mark;

		if (pc - start < size)
			continue;
		if (!objects_find(pc, &object, &is_resident) ||
		    (segment = object_segment(&object, PT_LOAD, pc)) == NULL ||
		    (segment->p_flags & PF_X) == 0) {
			if (!tell(shm, NULL, NULL, pc, false))
				return (false);
			continue;
		}
		start = object.bias + segment->p_vaddr;
		size = segment->p_memsz;
		mark = mark_of(&object, segment, is_resident);
		if (told[mark % nitems(told)] == mark)
			continue;
		if (!tell(shm, &object, segment, pc, is_resident))
			return (false);
		told[mark % nitems(told)] = mark;
	}
	return (true);
}
