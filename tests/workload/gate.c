/*
 * gate: fails, and says why, if perf_event_open is not allowed here.
 * gate COMMAND...: runs a command to which it is denied, as in a container.
 */
#include <sys/prctl.h>
#include <sys/syscall.h>

#include <err.h>
#include <errno.h>
#include <linux/filter.h>
#include <linux/perf_event.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <unistd.h>

int
main(int argc, char **argv)
{
	struct perf_event_attr attr = { PERF_TYPE_SOFTWARE, sizeof(attr),
		PERF_COUNT_SW_CPU_CLOCK, .exclude_kernel = 1 };
	struct sock_filter code[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS,
		    offsetof(struct seccomp_data, nr)),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_perf_event_open, 0, 1),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
	};

	if (argc == 1 && syscall(SYS_perf_event_open, &attr, 0, -1, -1, 0) < 0)
		err(1, "perf_event_open is not allowed here");
	if (argc == 1)
		return (0);
	if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
	    prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER,
		&(struct sock_fprog){ sizeof(code) / sizeof(code[0]), code }) ==
		0)
		execvp(argv[1], argv + 1);
	err(1, "%s", argv[1]);
}
