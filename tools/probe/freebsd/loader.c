/*
 * FreeBSD's rtld shows only whole objects, and its locks survive a fork. They
 * can be waited for, though, so a handler leaves the visit to the next
 * allocation.
 */
#include "tools/probe/system.h"

struct visitor {
	void (*visit)(const struct object *);
};

struct search {
	uintptr_t pc;
	struct object *object;
};

static int
try_one(struct dl_phdr_info *info, size_t size, void *context)
{
	const struct search *search = context;

	(void)size;
	*search->object = object_of(info);
	return (object_segment(search->object, PT_LOAD, search->pc) != NULL);
}

bool
loader_find(uintptr_t pc, struct object *object)
{
	return (dl_iterate_phdr(try_one, &(struct search){ pc, object }) != 0);
}

bool
loader_is_whole(void)
{
	return (true);
}

static int
visit_one(struct dl_phdr_info *info, size_t size, void *context)
{
	struct object object = object_of(info);

	(void)size;
	((struct visitor *)context)->visit(&object);
	return (0);
}

enum visit
loader_visit(void (*visit)(const struct object *), bool is_in_handler)
{
	if (is_in_handler)
		return (VISIT_LATER);
	dl_iterate_phdr(visit_one, &(struct visitor){ visit });
	return (VISITED_ALL);
}
