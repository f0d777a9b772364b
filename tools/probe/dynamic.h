/* SPDX-License-Identifier: BSD-2-Clause */
/* The dynamic section of a loaded object. All is async-signal-safe. */
#pragma once

#include "objects.h"

/* The symbol by which `object` exports a plain function, or NULL. */
ElfW(Sym) *dynamic_function(const struct object *, const char *name);

/*
 * Visits each aligned, once writable word that the loader fills from a symbol.
 */
void dynamic_slots(const struct object *object,
    void (*visit)(const struct object *, uintptr_t *slot));
