/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * glibc's list of objects, read with no lock. From 2.35 on, _dl_find_object
 * knows an object once it is relocated and its dlopen can no longer fail. With
 * an older library only the residents can be reached.
 */
#include <dlfcn.h>

#include "tools/probe/system.h"

#ifdef DLFO_EH_SEGMENT_TYPE

static bool
describe(const struct dl_find_object *found, struct object *object)
{
	return (object_of_link(found->dlfo_link_map, found->dlfo_map_start,
	    object));
}

bool
loader_find(uintptr_t pc, struct object *object)
{
	struct dl_find_object found;

	return (_dl_find_object(at_address(pc), &found) == 0 &&
	    describe(&found, object));
}

/* A program that copies _r_debug has a stale one. Its dynamic section knows. */
static const volatile struct r_debug *
debugger_view(void)
{
	const struct link_map *program = _r_debug.r_map;

	for (const ElfW(Dyn) *entry = program->l_ld; entry->d_tag != DT_NULL;
	     entry++)
		if (entry->d_tag == DT_DEBUG && entry->d_un.d_ptr != 0)
			return (at_address(entry->d_un.d_ptr));
	return (&_r_debug);
}

bool
loader_is_whole(void)
{
	return (debugger_view()->r_state != RT_DELETE);
}

/*
 * An entry that is not known yet may be freed at any time, so the walk ends
 * there.
 */
enum visit
loader_visit(void (*visit)(const struct object *))
{
	size_t index = 0;

	for (const struct link_map *map = _r_debug.r_map; map != NULL;
	     map = __atomic_load_n(&map->l_next, __ATOMIC_ACQUIRE)) {
		struct dl_find_object found;
		struct object object;

		if (objects_resident(index++) != NULL)
			continue;
		if (!loader_is_whole() ||
		    _dl_find_object(map->l_ld, &found) != 0 ||
		    found.dlfo_link_map != map)
			return (VISIT_LATER);
		if (describe(&found, &object))
			visit(&object);
	}
	return (VISITED_ALL);
}

#else

bool
loader_find(uintptr_t pc, struct object *object)
{
	(void)pc;
	(void)object;
	return (false);
}

bool
loader_is_whole(void)
{
	return (true);
}

enum visit
loader_visit(void (*visit)(const struct object *))
{
	(void)visit;
	return (VISIT_NEVER);
}

#endif
