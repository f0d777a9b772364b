/* The tables that all threads of a Firefox profile share. */
#ifndef FORMATS_EXPORT_FIREFOXDATA_H
#define FORMATS_EXPORT_FIREFOXDATA_H

#include "libraries.h"

#include "tools/formats/outbuf.h"

/* All zero is empty. Each key but a string is a row of int32_t, -1 for none. */
struct firefox_data {
	struct table strings, resources, sources, symbols, functions, frames,
	    stacks;
	struct libraries libraries;
	struct table
	    known; /* a struct frame's address counts its row in frames */
	bool failed;
};

/* For a struct stack_maker. */
uint32_t firefox_extend_stack(void *data, uint32_t stack, const struct frame *);

/* Writes the members "libs" and "shared". */
void firefox_put_data(struct outbuf *, const struct firefox_data *);

/* The value of "categories", which the frames refer to. */
void firefox_put_categories(struct outbuf *);

void firefox_data_release(struct firefox_data *);

#endif
