/* SPDX-License-Identifier: BSD-2-Clause */
/* Finds the files in which a process names its JIT code, and notes them. */
#pragma once

#include "log_writer.h"

struct watched_file {
	char *path; /* or NULL */
	bool is_noted;
	uint64_t size; /* then */
};

/* Start with all zero, but for its birth. */
struct jit_watch {
	uint64_t birth; /* of the process; an older file is another's */
	bool has_owner;
	uid_t owner; /* of the process, when it was first seen */
	struct watched_file dump, map;
};

/* Call it for executable memory that holds no ELF file. */
void jit_watch_memory(struct jit_watch *watch, int32_t pid, const char *path);

/* Notes a file once it is there, and at the end again if it has grown. */
void jit_watch_note(struct jit_watch *watch, struct log_writer *writer,
    uint64_t time, int32_t pid, bool is_last);

void jit_watch_release(struct jit_watch *watch);
