/*
 * analyzer < LOG: lists a log as a program for FreeBSD's pmclog(3) would. It
 * uses no name but FreeBSD's, and waits on a descriptor that does not block.
 */
#include <fcntl.h>
#include <inttypes.h>
#include <pmclog.h>
#include <poll.h>
#include <stdio.h>

static void
show_sample(const struct pmclog_ev_callchain *cc)
{
	pmc_id_t counter = cc->pl_pmcid;
	uintfptr_t leaf = cc->pl_pc[0];

	printf(
	    "sample pid %u counter of cpu %u on cpu %u %s %u of %d at %#jx\n",
	    cc->pl_pid, PMC_ID_TO_CPU(counter),
	    PMC_CALLCHAIN_CPUFLAGS_TO_CPU(cc->pl_cpuflags),
	    cc->pl_cpuflags & PMC_CC_F_USERSPACE ? "user" : "kernel",
	    cc->pl_npc, PMC_CALLCHAIN_DEPTH_MAX, (uintmax_t)leaf);
}

static void
show(const struct pmclog_ev *ev)
{
	switch (ev->pl_type) {
	case PMCLOG_TYPE_INITIALIZE:
		printf("log %#x\n", ev->pl_u.pl_i.pl_version);
		break;
	case PMCLOG_TYPE_PMCALLOCATE:
		printf("event %s\n", ev->pl_u.pl_a.pl_evname);
		break;
	case PMCLOG_TYPE_PROCEXEC:
		printf("exec %s at %#jx\n", ev->pl_u.pl_x.pl_pathname,
		    (uintmax_t)ev->pl_u.pl_x.pl_dynaddr);
		break;
	case PMCLOG_TYPE_DROPNOTIFY:
		printf("dropped %u\n", ev->pl_u.pl_dn.pl_count);
		break;
	case PMCLOG_TYPE_CALLCHAIN:
		show_sample(&ev->pl_u.pl_cc);
		break;
	default:
		break;
	}
}

int
main(void)
{
	struct pollfd input = { 0, POLLIN };
	void *log = pmclog_open(input.fd);
	static struct pmclog_ev ev;

	fcntl(input.fd, F_SETFL, O_NONBLOCK);
	do {
		while (pmclog_read(log, &ev) == 0)
			show(&ev);
	} while (ev.pl_state == PMCLOG_REQUIRE_DATA && poll(&input, 1, -1) > 0);
	pmclog_close(log);
	return (ev.pl_state == PMCLOG_EOF ? 0 : 1);
}
