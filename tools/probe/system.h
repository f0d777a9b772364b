/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * What each system does in its own way. A signal handler may call the first
 * three.
 */
#pragma once

#include "objects.h"
#include "protocol.h"

void system_process_name(char name[PROBE_NAME_SIZE]);

/* Whether the program has rights that its user lacks. */
bool system_is_privileged(void);

/*
 * Asks for the probe's signal when the peer of socket `fd` is gone, if
 * possible.
 */
void system_signal_hangup(int fd);

/* Fills in the id and the name of the calling thread. */
void system_thread(struct probe_block *block);

/* Finds the object that holds a pc. It may miss a resident. */
bool loader_find(uintptr_t pc, struct object *object);

/* Whether no object is halfway unloaded. */
bool loader_is_whole(void);

enum visit {
	VISITED_ALL,
	VISIT_LATER, /* some are being loaded or unloaded */
	VISIT_NEVER
};

/*
 * Visits what dlopen has loaded, and perhaps the residents. Hold the dlclose
 * lock. A signal handler may call it.
 */
enum visit loader_visit(void (*)(const struct object *));

/*
 * Takes a frame's pc, which is a return address or else lies in an instruction
 * of the frame. Returns whether to go on.
 */
typedef bool take_frame_function(void *context, uintptr_t pc, bool is_return);

/* Gives `take` the frames of this thread, from the innermost. */
void unwinder_walk(take_frame_function *take, void *context);
