/*
 * The memory map of a process, from a descriptor as compat/memorymap.h opens.
 */
#ifndef RECORD_MAPS_H
#define RECORD_MAPS_H

#include "binaries.h"

/* Each system has its own of these. The first gives the executable mappings. */
void maps_read(int fd, void (*take)(void *context, const struct mapped *),
    void *context);

/*
 * False if it shows that its process has exited or execed, or if it is no map.
 */
bool maps_is_alive(int fd);

#endif
