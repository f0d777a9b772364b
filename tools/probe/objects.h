/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The objects that the loader has mapped. This takes no lock that a signal
 * handler could wait for, or that a fork could leave held.
 */
#pragma once

#include <link.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct object {
	uintptr_t bias;
	const ElfW(Phdr) *headers;
	size_t header_count;
	const char *name; /* as the loader was given it */
};

static inline void *
at_address(uintptr_t address)
{
	return ((void *)address); /* NOLINT(performance-no-int-to-ptr) */
}

static inline struct object
object_of(const struct dl_phdr_info *info)
{
	return ((struct object){ .bias = info->dlpi_addr,
	    .headers = info->dlpi_phdr,
	    .header_count = info->dlpi_phnum,
	    .name = info->dlpi_name });
}

/* Describes a library whose first page is at `base`. Fails for a program. */
bool object_of_link(const struct link_map *map, const void *base,
    struct object *object);

/* The segment of a type that holds an address, or NULL. */
const ElfW(Phdr) *object_segment(const struct object *, uint32_t type,
    uintptr_t address);

/*
 * Lists the residents: the program and its libraries, which are never unloaded.
 */
void objects_start(void);

/* In the order of symbol lookup. NULL past the last one. */
const struct object *objects_resident(size_t index);

/* Finds the object of a pc on the caller's stack, which keeps it loaded. */
bool objects_find(uintptr_t pc, struct object *object, bool *is_resident);

bool objects_is_probe(uintptr_t pc);
