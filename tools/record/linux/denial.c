/* Tells a setting's refusal from a container's, and from a lack of counters. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "tools/cli/message.h"

#include "denial.h"
#include "procfs.h"

struct denial
denial_now(enum privilege needed)
{
	int errnum = errno;

	return ((struct denial){ .errnum = errnum,
	    .needed = needed,
	    .paranoid = setting_of("/proc/sys/kernel/perf_event_paranoid", -1),
	    .is_root = geteuid() == 0 });
}

static bool
is_refusal(struct denial denial)
{
	return (denial.errnum == EACCES || denial.errnum == EPERM);
}

/* The setting refuses with EACCES, and a filter of system calls with EPERM. */
void
denial_describe(struct outbuf *out, struct denial denial)
{
	static const char *const deeds[] = {
		[PRIVILEGE_SYSTEM] = "sampling the whole system",
		[PRIVILEGE_KERNEL] = "sampling the kernel",
		[PRIVILEGE_OWN] = "all sampling",
	};

	if (denial.errnum == EACCES && denial.paranoid > (long)denial.needed)
		outbuf_printf(out,
		    "kernel.perf_event_paranoid is %ld, which forbids %s; run "
		    "'sudo sysctl kernel.perf_event_paranoid=%d', or %s",
		    denial.paranoid, deeds[denial.needed], denial.needed,
		    denial.is_root ? "give this container CAP_PERFMON" :
				     "record with sudo");
	else if (is_refusal(denial) || denial.errnum == ENOSYS)
		outbuf_printf(out,
		    "perf_event_open: %s, and kernel.perf_event_paranoid is "
		    "not the cause; a container needs CAP_PERFMON, or a "
		    "seccomp profile that allows the call, and the kernel "
		    "needs CONFIG_PERF_EVENTS",
		    strerror(denial.errnum));
	else if (denial.errnum == ENOENT || denial.errnum == EOPNOTSUPP ||
	    denial.errnum == ENODEV)
		outbuf_puts(out,
		    "this machine has no counter for it; most virtual machines "
		    "have only software events, such as cpu-clock and "
		    "page-faults");
	else if (denial.errnum == EMFILE)
		outbuf_puts(out,
		    "too many open files: each thread needs file descriptors "
		    "for each CPU; raise 'ulimit -Hn', or sample with -S");
	else
		outbuf_printf(out, "perf_event_open: %s",
		    strerror(denial.errnum));
}

int
denial_report(const char *event, struct denial denial)
{
	struct outbuf why = { .fd = OUTBUF_IN_MEMORY };
	int status;

	denial_describe(&why, denial);
	status = fail(is_refusal(denial) ? EX_NOPERM : EX_UNAVAILABLE,
	    "cannot sample %s: %s", event, outbuf_string(&why));
	free(why.bytes);
	return (status);
}
