/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * libdwarf over sections in memory, in both its interfaces. The old one is that
 * of FreeBSD's port, from 2016, and is still in Debian 12's, from 2021.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* FreeBSD's base system has another library with a libdwarf.h. */
#if __has_include(<libdwarf-2/libdwarf.h>)
#include <libdwarf-2/dwarf.h>
#include <libdwarf-2/libdwarf.h>
#elif __has_include(<libdwarf-0/libdwarf.h>)
#include <libdwarf-0/dwarf.h>
#include <libdwarf-0/libdwarf.h>
#elif __has_include(<libdwarf.h>)
#include <dwarf.h>
#include <libdwarf.h>
#else
#include <libdwarf/dwarf.h>
#include <libdwarf/libdwarf.h>
#endif
#ifndef DW_DLE_FISSION_VERSION_ERROR
#error "this is not the libdwarf that is needed"
#endif

/* The newest DWARF that libdwarf reads. Before 2021 it had only drafts of 5. */
#ifndef SHIM_DWARF_VERSION
#ifdef DW_DLE_MACRO_VERSION_ERROR
#define SHIM_DWARF_VERSION 5
#else
#define SHIM_DWARF_VERSION 4
#endif
#endif

/* Numbers of DWARF 5 that those drafts lack. */
#ifndef DW_AT_rnglists_base
#define DW_AT_rnglists_base 0x74
#endif
#ifndef DW_FORM_strx1
#define DW_FORM_strx1 0x25
#define DW_FORM_strx4 0x28
#define DW_FORM_addrx1 0x29
#define DW_FORM_addrx4 0x2c
#endif
#ifndef DW_FORM_implicit_const
#define DW_FORM_implicit_const 0x21
#endif
#ifndef DW_FORM_ref_sup4
#define DW_FORM_ref_sup4 0x1c
#define DW_FORM_ref_sup8 0x24
#endif

#ifdef DW_LIBDWARF_VERSION_MAJOR
typedef Dwarf_Obj_Access_Interface_a shim_interface;
typedef Dwarf_Obj_Access_Methods_a shim_methods;
typedef Dwarf_Obj_Access_Section_a shim_header;
typedef Dwarf_Small shim_order;
#if DW_LIBDWARF_VERSION_MAJOR > 0 || DW_LIBDWARF_VERSION_MINOR >= 7
typedef Dwarf_Unsigned shim_index;
#else
typedef Dwarf_Half shim_index;
#endif
#define SHIM_HEADER(name, size)                      \
	{                                            \
		.as_name = (name), .as_size = (size) \
	}
#define SHIM_BIG_ENDIAN DW_END_big
#define SHIM_LITTLE_ENDIAN DW_END_little
#define SHIM_INIT(interface, dbg, error)                                     \
	dwarf_object_init_b(interface, NULL, NULL, DW_GROUPNUMBER_BASE, dbg, \
	    error)
#define SHIM_FINISH(dbg, error) ((void)(error), dwarf_object_finish(dbg))
#else
typedef Dwarf_Obj_Access_Interface shim_interface;
typedef Dwarf_Obj_Access_Methods shim_methods;
typedef Dwarf_Obj_Access_Section shim_header;
typedef Dwarf_Endianness shim_order;
typedef Dwarf_Half shim_index;
#define SHIM_HEADER(its_name, its_size)                \
	{                                              \
		.name = (its_name), .size = (its_size) \
	}
#define SHIM_BIG_ENDIAN DW_OBJECT_MSB
#define SHIM_LITTLE_ENDIAN DW_OBJECT_LSB
#define SHIM_INIT(interface, dbg, error) \
	dwarf_object_init(interface, NULL, NULL, dbg, error)
#define SHIM_FINISH(dbg, error) dwarf_object_finish(dbg, error)
#endif

#define SHIM_SECTIONS_MAX 16

/* It must not move while it is open. Section 0 is left empty. */
struct shim_object {
	struct shim_section {
		const char *name;
		uint8_t *bytes;
		size_t size;
	} sections[SHIM_SECTIONS_MAX];
	size_t count;
	unsigned word_size;
	bool big_endian;
	shim_interface interface;
};

static inline int
shim_describe(void *context, shim_index index, shim_header *header, int *error)
{
	const struct shim_section *section =
	    &((struct shim_object *)context)->sections[index];

	*error = 0;
	*header = (shim_header)SHIM_HEADER(index == 0 ? "" : section->name,
	    section->size);
	return (DW_DLV_OK);
}

static inline int
shim_load(void *context, shim_index index, Dwarf_Small **bytes, int *error)
{
	*error = 0;
	*bytes = ((struct shim_object *)context)->sections[index].bytes;
	return (*bytes == NULL ? DW_DLV_NO_ENTRY : DW_DLV_OK);
}

static inline shim_order
shim_byte_order(void *context)
{
	return (((struct shim_object *)context)->big_endian ?
		SHIM_BIG_ENDIAN :
		SHIM_LITTLE_ENDIAN);
}

static inline Dwarf_Small
shim_word_size(void *context)
{
	return (((struct shim_object *)context)->word_size);
}

static inline Dwarf_Unsigned
shim_count(void *context)
{
	return (((struct shim_object *)context)->count);
}

/* libdwarf uses this as a bound on the sizes that sections claim. */
static inline Dwarf_Unsigned
shim_file_size(void *context)
{
	const struct shim_object *object = context;
	Dwarf_Unsigned size = 4096;

	for (size_t i = 0; i < object->count; i++)
		size += object->sections[i].size;
	return (size);
}

/* Returns a DW_DLV_ value. */
static inline int
shim_open(struct shim_object *object, Dwarf_Debug *dbg)
{
	/* No designators: the two interfaces name these members differently. */
	static const shim_methods methods = { shim_describe, shim_byte_order,
		shim_word_size, shim_word_size,
#ifdef DW_LIBDWARF_VERSION_MAJOR
		shim_file_size,
#endif
		shim_count, shim_load };
	Dwarf_Error error = NULL;
	int result;

	object->interface = (shim_interface){ object, &methods };
	result = SHIM_INIT(&object->interface, dbg, &error);
	if (result == DW_DLV_ERROR)
		dwarf_dealloc(NULL, error, DW_DLA_ERROR);
	return (result);
}

static inline void
shim_close(Dwarf_Debug dbg)
{
	Dwarf_Error error = NULL;

	SHIM_FINISH(dbg, &error);
}
