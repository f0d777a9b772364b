/* Compilers move the unlikely code of f elsewhere, as f.cold or f.cold.1. */
#ifndef LIBIMAGE_SYMTAB_COLDPARTS_H
#define LIBIMAGE_SYMTAB_COLDPARTS_H

#include "symbols.h"

/* Links each such part to its function. Fails only when memory runs out. */
bool join_cold_parts(struct symbols *);

#endif
