/*
 * execs < LOG: lists the programs that started, and counts the samples by mode.
 * It has only the calls and names of pmclog(3), as if written on FreeBSD.
 */
#include <err.h>
#include <pmclog.h>
#include <stdint.h>
#include <stdio.h>
#include <unistd.h>

int
main(void)
{
	uintmax_t kernel = 0, user = 0;
	struct pmclog_ev ev;
	void *log;

	if ((log = pmclog_open(STDIN_FILENO)) == NULL)
		err(1, "pmclog_open");
	while (pmclog_read(log, &ev) == 0) {
		switch (ev.pl_type) {
		case PMCLOG_TYPE_PROCEXEC:
			printf("pid %d runs %s at %#jx\n", ev.pl_u.pl_x.pl_pid,
			    ev.pl_u.pl_x.pl_pathname,
			    (uintmax_t)ev.pl_u.pl_x.pl_dynaddr);
			break;
		case PMCLOG_TYPE_CALLCHAIN:
			if (ev.pl_u.pl_cc.pl_cpuflags & PMC_CC_F_USERSPACE)
				user++;
			else
				kernel++;
			break;
		default:
			break;
		}
	}
	pmclog_close(log);
	if (ev.pl_state != PMCLOG_EOF)
		errx(1, "standard input: cannot be read to its end as a log");
	printf("%ju samples in the kernel, %ju in user mode\n", kernel, user);
	return (0);
}
