/* Tries each event on the recorder itself, and asks for less until it opens. */
#include <sys/syscall.h>

#include <errno.h>
#include <sched.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#include "compat/array.h"
#include "tools/cli/message.h"
#include "tools/record/softids.h"

#include "denial.h"
#include "eventnames.h"
#include "pmclog.h"
#include "procfs.h"

#define DEFAULT_MAX_STACK 127

/* The kernel takes a shorter period of a clock as this one. */
#define CLOCK_PERIOD_MIN 10000

int
event_open(const struct perf_event_attr *attr, pid_t pid, int cpu)
{
	return ((int)syscall(SYS_perf_event_open, attr, pid, cpu, -1,
	    PERF_FLAG_FD_CLOEXEC));
}

uint32_t
event_pmcid(const struct events *events, size_t index, unsigned cpu)
{
	return (events->all[index].wish.is_system ? system_pmcid(index, cpu) :
						    process_pmcid(index));
}

/* JIT compilers stamp their dumps by the same clock. */
struct perf_event_attr
event_dummy(void)
{
	return ((struct perf_event_attr){ PERF_TYPE_SOFTWARE,
	    sizeof(struct perf_event_attr), PERF_COUNT_SW_DUMMY,
	    .sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ID,
	    .exclude_kernel = 1, .exclude_hv = 1, .sample_id_all = 1,
	    .use_clockid = 1, .clockid = CLOCK_MONOTONIC });
}

static bool
opens(struct perf_event_attr attr, bool is_system)
{
	int fd;

	attr.disabled = 1;
	fd = event_open(&attr, is_system ? -1 : 0,
	    is_system ? sched_getcpu() : -1);
	return (fd >= 0 && close(fd) == 0);
}

static bool
is_clock(const struct perf_event_attr *attr)
{
	return (attr->type == PERF_TYPE_SOFTWARE &&
	    attr->config <= PERF_COUNT_SW_TASK_CLOCK);
}

static void
set_kind(struct event *event, const struct event_kind *kind, const char *name)
{
	event->attr.type = kind->type;
	event->attr.config = kind->config;
	event->attr.sample_period = event->wish.rate != 0 ? event->wish.rate :
							    kind->rate;
	event->number = FIRST_SOFT_EVENT | kind->type << 8 |
	    (kind->config & 0xff);
	snprintf(event->name, sizeof(event->name), "%s", name);
}

static void
fall_back_to_clock(struct event *event, const struct event_kind *cycles)
{
	char name[sizeof(event->name)];
	struct event_kind clock;

	snprintf(name, sizeof(name), "cpu-clock%s", cycles->qualifiers);
	event_kind_of("cpu-clock", &clock);
	set_kind(event, &clock, name);
}

/* After a failure. Returns false if nothing less will do. */
static bool
ask_less(struct event *event, const struct event_kind *kind,
    struct denial *denial)
{
	struct perf_event_attr *attr = &event->attr;

	if (errno == EINVAL && attr->read_format != 0) {
		attr->read_format = 0;
	} else if (errno == EACCES && !attr->exclude_kernel &&
	    !kind->in_kernel) {
		*denial = denial_now(PRIVILEGE_KERNEL);
		attr->exclude_kernel = attr->exclude_callchain_kernel = 1;
	} else if ((errno == ENOENT || errno == EOPNOTSUPP ||
		       errno == ENODEV) &&
	    attr->type == PERF_TYPE_HARDWARE &&
	    attr->config == PERF_COUNT_HW_CPU_CYCLES) {
		fall_back_to_clock(event, kind);
	} else {
		return (false);
	}
	return (true);
}

static void
tell_changes(struct event *event, bool quiet)
{
	if (!quiet &&
	    strncmp(event->name, event->wish.spec, sizeof(event->name) - 1) !=
		0)
		note(
		    "this machine counts no cycles, so %s is sampled, in nanoseconds",
		    event->name);
	if (is_clock(&event->attr) &&
	    event->attr.sample_period < CLOCK_PERIOD_MIN) {
		event->attr.sample_period = CLOCK_PERIOD_MIN;
		warning(
		    "%s is sampled with -n %d, the least that the kernel takes",
		    event->name, CLOCK_PERIOD_MIN);
	}
}

/* A denial is left if the kernel's mode had to be left out. */
static int
negotiate(struct event *event, unsigned depth, struct denial *denial)
{
	struct perf_event_attr *attr = &event->attr;
	struct event_kind kind;
	int status = event_kind_of(event->wish.spec, &kind);

	if (status != EX_OK)
		return (status);
	*attr = event_dummy();
	attr->sample_type |= PERF_SAMPLE_CALLCHAIN;
	attr->sample_max_stack = depth;
	attr->read_format = FORMAT_LOST;
	attr->exclude_hv = attr->exclude_kernel = kind.in_user &&
	    !kind.in_kernel;
	attr->exclude_callchain_kernel = attr->exclude_kernel;
	attr->exclude_user = kind.in_kernel && !kind.in_user;
	set_kind(event, &kind, event->wish.spec);
	while (!opens(*attr, event->wish.is_system))
		if (!ask_less(event, &kind, denial))
			return (denial_report(event->wish.spec,
			    denial_now(event->wish.is_system ?
				    PRIVILEGE_SYSTEM :
				    kind.in_kernel ? PRIVILEGE_KERNEL :
						     PRIVILEGE_OWN)));
	return (EX_OK);
}

static unsigned
depth_for(const struct record_request *request)
{
	long most = setting_of("/proc/sys/kernel/perf_event_max_stack",
	    DEFAULT_MAX_STACK);

	if (request->depth > most)
		warning("chains are cut at %ld frames; for -z %u, run "
			"'sudo sysctl kernel.perf_event_max_stack=%u'",
		    most, request->depth, request->depth);
	return (LEAST(request->depth != 0 ? request->depth : PMCLOG_DEPTH_MAX,
	    most));
}

/* The kernel's own build ids are right even for a file that is gone. */
static struct perf_event_attr
news_event(void)
{
	struct perf_event_attr attr = event_dummy();

	attr.mmap = attr.mmap2 = attr.comm = attr.comm_exec = attr.task = 1;
#ifdef PERF_RECORD_MISC_MMAP_BUILD_ID
	attr.build_id = 1;
	attr.build_id = opens(attr, false);
#endif
	return (attr);
}

int
events_negotiate(struct events *events, const struct record_request *request)
{
	struct text why = { TEXT_IN_MEMORY };
	struct denial denial = { 0 };

	*events = (struct events){ .count = request->wishes.count,
		.depth = depth_for(request),
		.news = news_event() };
	for (size_t i = 0; i < events->count; i++) {
		int status;

		events->all[i].wish = request->wishes.all[i];
		if ((status = negotiate(&events->all[i], events->depth,
			 &denial)) != EX_OK)
			return (status);
		tell_changes(&events->all[i], request->options.quiet);
	}
	if (denial.errnum == 0 || request->options.quiet)
		return (EX_OK);
	denial_describe(&why, denial);
	note("only user mode is sampled: %s", text_string(&why));
	free(why.bytes);
	return (EX_OK);
}
