/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * FreeBSD's rtld shows only whole objects, and its locks survive a fork. A
 * signal handler may take its lock for reading, as lazy binding does there.
 */
#include <dlfcn.h>

#include "tools/probe/system.h"

struct pc_search {
	uintptr_t pc;
	struct object *object;
};

static int
try_one(struct dl_phdr_info *info, size_t size, void *context)
{
	const struct pc_search *search = context;

	(void)size;
	*search->object = object_of(info);
	return (object_segment(search->object, PT_LOAD, search->pc) != NULL);
}

bool
loader_find(uintptr_t pc, struct object *object)
{
	return (dl_iterate_phdr(try_one,
		    &(struct pc_search){ .pc = pc, .object = object }) != 0);
}

bool
loader_is_whole(void)
{
	return (true);
}

static bool
is_resident(const struct link_map *map)
{
	const struct object *object;

	for (size_t i = 0; (object = objects_resident(i)) != NULL; i++)
		if (object->bias == (uintptr_t)map->l_addr)
			return (true);
	return (false);
}

/*
 * dl_iterate_phdr locks for writing, so this follows the debugger's list. A
 * dlopen that fails may free an entry at any time, though rtld keeps the memory
 * mapped. dladdr waits for that dlopen, and so confirms the entry.
 */
enum visit
loader_visit(void (*visit)(const struct object *))
{
	struct link_map *map, *next;

	if (dlinfo(RTLD_SELF, RTLD_DI_LINKMAP, &map) != 0)
		return (VISIT_NEVER);
	for (; (next = __atomic_load_n(&map->l_next, __ATOMIC_ACQUIRE)) != NULL;
	     map = next) {
		struct object object;
		Dl_info found;

		if (is_resident(next))
			continue;
		if (dladdr(next->l_ld, &found) == 0 || map->l_next != next ||
		    found.dli_fname != next->l_name)
			return (VISIT_LATER);
		if (object_of_link(next, found.dli_fbase, &object))
			visit(&object);
	}
	return (VISITED_ALL);
}
