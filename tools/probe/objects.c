/* SPDX-License-Identifier: BSD-2-Clause */
/* Keeps the list of residents, and asks the loader about the others. */
#include <string.h>

#include "objects.h"
#include "system.h"

/* Any more are treated as if dlopen had brought them. */
#define RESIDENTS_MAX 1024

static struct object residents[RESIDENTS_MAX];
static size_t resident_count;
static uintptr_t own_start, own_size; /* of the probe's code */

/* Every linker puts the headers in the first page. */
bool
object_of_link(const struct link_map *map, const void *base,
    struct object *object)
{
	const ElfW(Ehdr) *header = base;
	uintptr_t bias = (uintptr_t)map->l_addr;

	if ((uintptr_t)header != bias ||
	    memcmp(header->e_ident, ELFMAG, SELFMAG) != 0 ||
	    header->e_phoff + header->e_phnum * sizeof(ElfW(Phdr)) > 4096)
		return (false);
	*object = (struct object){ .bias = bias,
		.headers = at_address(bias + header->e_phoff),
		.header_count = header->e_phnum,
		.name = map->l_name };
	return (true);
}

const ElfW(Phdr) *
object_segment(const struct object *object, uint32_t type, uintptr_t address)
{
	for (size_t i = 0; i < object->header_count; i++) {
		const ElfW(Phdr) *segment = &object->headers[i];

		if (segment->p_type == type &&
		    address - object->bias - segment->p_vaddr <
			segment->p_memsz)
			return (segment);
	}
	return (NULL);
}

static int
add_resident(struct dl_phdr_info *info, size_t size, void *context)
{
	struct object object = object_of(info);
	const ElfW(Phdr) *own = object_segment(&object, PT_LOAD,
	    (uintptr_t)objects_start);

	(void)size;
	(void)context;
	if (own != NULL) {
		own_start = object.bias + own->p_vaddr;
		own_size = own->p_memsz;
	}
	if (resident_count < RESIDENTS_MAX)
		residents[resident_count++] = object;
	return (0);
}

void
objects_start(void)
{
	dl_iterate_phdr(add_resident, NULL);
}

const struct object *
objects_resident(size_t index)
{
	return (index < resident_count ? &residents[index] : NULL);
}

bool
objects_find(uintptr_t pc, struct object *object, bool *is_resident)
{
	bool is_found = loader_find(pc, object);

	for (size_t i = 0; i < resident_count; i++) {
		if (is_found ?
			residents[i].bias == object->bias :
			object_segment(&residents[i], PT_LOAD, pc) != NULL) {
			*object = residents[i];
			return (*is_resident = true);
		}
	}
	*is_resident = false;
	return (is_found);
}

bool
objects_is_probe(uintptr_t pc)
{
	return (pc - own_start < own_size);
}
