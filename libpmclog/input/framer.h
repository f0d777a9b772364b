/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Decides which bytes of an input are records, for files and streams alike. The
 * result does not depend on how many bytes it is given at a time. It returns a
 * record without waiting for the next, unless another may start inside it.
 */
#pragma once

#include "libpmclog/wire/parser.h"

/* Given this many bytes, framer_next() never needs more. */
#define FRAMER_LOOKAHEAD (3 * PARSER_LOOKAHEAD)

/* Start with all zero. */
struct framer {
	/* The caller sets these, and framer_next() steps over what it uses. */
	const uint8_t *bytes;
	size_t size;
	uint64_t offset; /* of bytes, in the input */
	bool at_end;	 /* nothing follows them, for now */

	struct parser parser;
	struct parser_state before; /* the parser's, before the last record */
	struct pmclog_error flaw;
	enum {
		FRAMER_AT_START,
		FRAMER_AT_RECORD,
		FRAMER_IN_CUT,	  /* or in damage, unless a log starts soon */
		FRAMER_IN_DAMAGE, /* which has been announced */
		FRAMER_IN_UNKNOWN_LOG
	} place;
	uint64_t cut_end; /* where the record that may be cut claims to end */
};

enum framed {
	FRAMED_RECORD,	 /* all but its counter is set */
	FRAMED_PREAMBLE, /* only bytes, length and offset are set */
	FRAMED_NEEDS_MORE,

	/* These set the framer's flaw. */
	FRAMED_DAMAGE_STARTS, /* FRAMED_FLAW gives its length later */
	FRAMED_FLAW,	      /* DAMAGE, or CUT_SHORT or VERSION of one log */

	/* These set it too, and consume no bytes, since the input may grow. */
	FRAMED_END,    /* EMPTY, CUT_SHORT or no fault */
	FRAMED_REFUSED /* NOT_A_LOG or VERSION */
};

/* Says what comes next. `record` points into the caller's bytes. */
enum framed framer_next(struct framer *framer, struct pmclog_record *record);
