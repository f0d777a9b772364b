/* SPDX-License-Identifier: BSD-2-Clause */
/* What Linux tells a process about itself. */
#include <sys/auxv.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include <fcntl.h>
#include <unistd.h>

#include "tools/probe/system.h"

/* A new process has the name of its one thread. */
void
system_process_name(char name[PROBE_NAME_SIZE])
{
	prctl(PR_GET_NAME, name);
}

bool
system_is_privileged(void)
{
	return (getauxval(AT_SECURE) != 0);
}

void
system_signal_hangup(int fd)
{
	if (fcntl(fd, F_SETSIG, PROBE_SIGNAL) == 0 &&
	    fcntl(fd, F_SETOWN, getpid()) == 0)
		fcntl(fd, F_SETFL, O_NONBLOCK | O_ASYNC);
}

void
system_thread(struct probe_block *block)
{
	block->tid = (int32_t)syscall(SYS_gettid);
	prctl(PR_GET_NAME, block->thread);
}
