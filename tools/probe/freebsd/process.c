/* SPDX-License-Identifier: BSD-2-Clause */
/* What FreeBSD tells a process about itself. */
#include <pthread.h>
#include <pthread_np.h>
#include <string.h>
#include <unistd.h>

#include "compat/host.h"
#include "tools/probe/system.h"

void
system_process_name(char name[PROBE_NAME_SIZE])
{
	char path[PROBE_PATH_SIZE];
	const char *slash;

	host_program(path, sizeof(path));
	slash = strrchr(path, '/');
	strlcpy(name, slash == NULL ? path : slash + 1, PROBE_NAME_SIZE);
}

bool
system_is_privileged(void)
{
	return (issetugid() != 0);
}

/* A socket can send only SIGIO, which is the program's. */
void
system_signal_hangup(int fd)
{
	(void)fd;
}

void
system_thread(struct probe_block *block)
{
	block->tid = pthread_getthreadid_np();
	pthread_get_name_np(pthread_self(), block->thread,
	    sizeof(block->thread));
}
