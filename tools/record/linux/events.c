/* SPDX-License-Identifier: BSD-2-Clause */
/* Tries each event on the recorder itself, and asks for less until it opens. */
#include <sys/syscall.h>

#include <ctype.h>
#include <errno.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <time.h>
#include <unistd.h>

#include "libpmclog/support/array.h"
#include "pmclog.h"
#include "tools/cli/message.h"
#include "tools/record/log_writer.h"
#include "tools/record/recording.h"
#include "tools/record/stats.h"

#include "events.h"
#include "procfs.h"

struct event_kind {
	uint32_t type;
	uint64_t config;
	unsigned rate;
};

/* The default rate of events that are rarer than instructions. */
#define RARE 65536

#define HARDWARE(name) PERF_TYPE_HARDWARE, PERF_COUNT_HW_##name
#define SOFTWARE(name) PERF_TYPE_SOFTWARE, PERF_COUNT_SW_##name
#define MISSES(cache)                     \
	PERF_TYPE_HW_CACHE,               \
	    PERF_COUNT_HW_CACHE_##cache | \
	    PERF_COUNT_HW_CACHE_RESULT_MISS << 16

static const struct {
	const char *name;
	struct event_kind kind;
} names[] = {
	{ "cycles", { HARDWARE(CPU_CYCLES), CYCLES_RATE } },
	{ "cpu-cycles", { HARDWARE(CPU_CYCLES), CYCLES_RATE } },
	{ "unhalted-cycles", { HARDWARE(CPU_CYCLES), CYCLES_RATE } },
	{ "unhalted-core-cycles", { HARDWARE(CPU_CYCLES), CYCLES_RATE } },
	{ "ref-cycles", { HARDWARE(REF_CPU_CYCLES), CYCLES_RATE } },
	{ "instructions", { HARDWARE(INSTRUCTIONS), CYCLES_RATE } },
	{ "branches", { HARDWARE(BRANCH_INSTRUCTIONS), CYCLES_RATE } },
	{ "branch-misses", { HARDWARE(BRANCH_MISSES), RARE } },
	{ "branch-mispredicts", { HARDWARE(BRANCH_MISSES), RARE } },
	{ "cache-references", { HARDWARE(CACHE_REFERENCES), RARE } },
	{ "cache-misses", { HARDWARE(CACHE_MISSES), RARE } },
	{ "dc-misses", { MISSES(L1D), RARE } },
	{ "ic-misses", { MISSES(L1I), RARE } },
	{ "llc-misses", { MISSES(LL), RARE } },
	{ "dtlb-misses", { MISSES(DTLB), RARE } },
	{ "itlb-misses", { MISSES(ITLB), RARE } },
	{ "cpu-clock", { SOFTWARE(CPU_CLOCK), CLOCK_RATE } },
	{ "task-clock", { SOFTWARE(TASK_CLOCK), CLOCK_RATE } },
	{ "page-faults", { SOFTWARE(PAGE_FAULTS), 1 } },
	{ "major-faults", { SOFTWARE(PAGE_FAULTS_MAJ), 1 } },
	{ "context-switches", { SOFTWARE(CONTEXT_SWITCHES), 1 } },
	{ "cpu-migrations", { SOFTWARE(CPU_MIGRATIONS), 1 } },
};

static bool
find_name(const char *name, struct event_kind *kind)
{
	char *end;

	for (size_t i = 0; i < nitems(names); i++) {
		*kind = names[i].kind;
		if (strcasecmp(name, names[i].name) == 0)
			return (true);
	}
	if (name[0] != 'r' || !isxdigit((unsigned char)name[1]) ||
	    strlen(name) > sizeof("ffffffffffffffff"))
		return (false);
	*kind = (struct event_kind){ .type = PERF_TYPE_RAW,
		.config = strtoull(name + 1, &end, 16),
		.rate = RARE };
	return (*end == '\0');
}

/* Returns a sysexits(3) status. */
static int
event_kind_of(const char *name, struct event_kind *kind)
{
	const char *qualifier = strpbrk(name, ",:");

	if (qualifier != NULL)
		return (
		    fail_usage("%s: the qualifiers are usr and os, not '%s'",
			name, qualifier + 1));
	if (!find_name(name, kind))
		return (fail_usage(
		    "there is no event '%s'; -L lists the events, and a raw "
		    "event number is written like r00c0",
		    name));
	return (EX_OK);
}

#define DEFAULT_MAX_STACK 127

/* The kernel takes a shorter period of a clock as this one. */
#define CLOCK_PERIOD_MIN 10000

/* Bytes of a stack that are copied: perf's default, and the kernel's limit. */
#define STACK_MIN 8192
#define STACK_MAX 65528

/* The seconds of samples that a buffer should hold, and that it must. */
#define BUFFERED_WANTED 0.125
#define BUFFERED_MIN 0.03125

/*
 * Samples in a second at an event's default rate; and those of an event, such
 * as a page fault, that is sampled every time.
 */
#define FREQUENCY_USUAL 1000.0
#define FREQUENCY_OF_ALL 64000.0

int
event_open(const struct perf_event_attr *attr, pid_t pid, int cpu)
{
	return ((int)syscall(SYS_perf_event_open, attr, pid, cpu, -1,
	    PERF_FLAG_FD_CLOEXEC));
}

uint32_t
event_pmcid(const struct perf_events *events, size_t index, unsigned cpu)
{
	return (events->all[index].spec.is_system ? system_pmcid(index, cpu) :
						    process_pmcid(index));
}

/* JIT compilers stamp their dumps by the same clock. */
struct perf_event_attr
event_dummy(void)
{
	return ((struct perf_event_attr){ .type = PERF_TYPE_SOFTWARE,
	    .size = sizeof(struct perf_event_attr),
	    .config = PERF_COUNT_SW_DUMMY,
	    .sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ID,
	    .exclude_kernel = 1,
	    .exclude_hv = 1,
	    .sample_id_all = 1,
	    .use_clockid = 1,
	    .clockid = CLOCK_MONOTONIC });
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

bool
event_is_clock(const struct sampled_event *event)
{
	return (event->attr.type == PERF_TYPE_SOFTWARE &&
	    event->attr.config <= PERF_COUNT_SW_TASK_CLOCK);
}

static bool
is_cycles(const struct perf_event_attr *attr)
{
	return (attr->type == PERF_TYPE_HARDWARE &&
	    (attr->config == PERF_COUNT_HW_CPU_CYCLES ||
		attr->config == PERF_COUNT_HW_REF_CPU_CYCLES));
}

static bool
means_no_counter(int error)
{
	return (error == ENOENT || error == EOPNOTSUPP || error == ENODEV);
}

static void
set_kind(struct sampled_event *event, const struct event_kind *kind,
    const char *name)
{
	event->attr.type = kind->type;
	event->attr.config = kind->config;
	event->attr.sample_period = kind->rate;
	event->number = FIRST_SOFT_EVENT | kind->type << 8 |
	    (kind->config & 0xff);
	snprintf(event->name, sizeof(event->name), "%s", name);
}

static void
fall_back_to_clock(struct sampled_event *event)
{
	char name[sizeof(event->name)];
	struct event_kind clock;

	snprintf(name, sizeof(name), "cpu-clock%s",
	    event->spec.text + strlen(event->spec.name));
	find_name("cpu-clock", &clock);
	set_kind(event, &clock, name);
	event->lacks_cycles = true;
}

/* After a failure. Returns false if nothing less will do. */
static bool
ask_less(struct sampled_event *event, struct denial *denial)
{
	struct perf_event_attr *attr = &event->attr;

	if (errno == EINVAL && attr->read_format != 0) {
		attr->read_format = 0;
	} else if (errno == EACCES && !attr->exclude_kernel &&
	    !event->spec.in_kernel) {
		*denial = denial_now(PRIVILEGE_KERNEL);
		attr->exclude_kernel = attr->exclude_callchain_kernel = 1;
	} else if (means_no_counter(errno) &&
	    attr->type == PERF_TYPE_HARDWARE &&
	    attr->config == PERF_COUNT_HW_CPU_CYCLES) {
		fall_back_to_clock(event);
	} else {
		return (false);
	}
	return (true);
}

/* In a second of a busy CPU, or 0 if they cannot be counted. */
static uint64_t
measure_cycles(const struct perf_event_attr *cycles)
{
	struct perf_event_attr attr = { .type = cycles->type,
		.size = sizeof(attr),
		.config = cycles->config,
		.exclude_kernel = 1,
		.exclude_hv = 1 };
	int fd = event_open(&attr, 0, -1);
	uint64_t count = 0;
	double seconds;

	if (fd < 0)
		return (0);
	seconds = spin_briefly();
	if (read(fd, &count, sizeof(count)) != sizeof(count))
		count = 0;
	close(fd);
	return ((uint64_t)((double)count / seconds));
}

static int
settle_rate(struct sampled_event *event, bool quiet)
{
	uint64_t clock = event_is_clock(event) ? NANOSECONDS : 0, rate;
	int status = spec_rate(&event->spec, event->attr.sample_period,
	    event->spec.frequency != 0 && is_cycles(&event->attr) ?
		measure_cycles(&event->attr) :
		clock,
	    &rate);

	if (status != EX_OK)
		return (status);
	if (clock != 0 && rate < CLOCK_PERIOD_MIN) {
		rate = CLOCK_PERIOD_MIN;
		warning(
		    "%s is sampled at 100 kHz, with -n %d, the lowest value "
		    "that the kernel accepts",
		    event->name, CLOCK_PERIOD_MIN);
	}
	event->frequency = (event->attr.sample_period == 1 ? FREQUENCY_OF_ALL :
							     FREQUENCY_USUAL) *
	    (double)event->attr.sample_period / (double)rate;
	event->attr.sample_period = rate;
	if (!quiet)
		announce_event(&event->spec, event->name, rate, clock,
		    event->lacks_cycles);
	return (EX_OK);
}

/* A denial is left if the kernel's mode had to be left out. */
static int
negotiate(struct sampled_event *event, const struct perf_events *events,
    struct denial *denial)
{
	const struct event_spec *spec = &event->spec;
	struct perf_event_attr *attr = &event->attr;
	struct event_kind kind = { 0 };
	int status = event_kind_of(spec->name, &kind);

	if (status != EX_OK)
		return (status);
	*attr = event_dummy();
	attr->sample_type |= PERF_SAMPLE_CALLCHAIN;
	attr->sample_max_stack = events->kernel_depth;
	if (events->copies_stacks) {
		attr->sample_type |= PERF_SAMPLE_REGS_USER |
		    PERF_SAMPLE_STACK_USER;
		attr->sample_regs_user = SAMPLED_REGISTERS;
		attr->sample_stack_user = STACK_MAX;
	}
	attr->read_format = FORMAT_LOST;
	attr->exclude_hv = attr->exclude_kernel = spec->in_user &&
	    !spec->in_kernel;
	attr->exclude_callchain_kernel = attr->exclude_kernel;
	attr->exclude_user = spec->in_kernel && !spec->in_user;
	set_kind(event, &kind, spec->text);
	while (!opens(*attr, spec->is_system))
		if (!ask_less(event, denial))
			return (denial_report(spec->text,
			    denial_now(spec->is_system ? PRIVILEGE_SYSTEM :
				    spec->in_kernel    ? PRIVILEGE_KERNEL :
							 PRIVILEGE_OWN)));
	return (EX_OK);
}

int
list_events(struct outbuf *out)
{
	struct perf_event_attr attr = event_dummy();

	if (!opens(attr, false))
		return (denial_report("any event", denial_now(PRIVILEGE_OWN)));
	for (size_t i = 0; i < nitems(names); i++) {
		attr.type = names[i].kind.type;
		attr.config = names[i].kind.config;
		attr.sample_period = names[i].kind.rate;
		if (opens(attr, false))
			outbuf_printf(out, "%s\n", names[i].name);
	}
	return (EX_OK);
}

/* The kernel's limit holds only for the chains that it makes itself. */
static void
settle_depth(struct perf_events *events, const struct record_request *request)
{
	long most = setting_of("/proc/sys/kernel/perf_event_max_stack",
	    DEFAULT_MAX_STACK);

	events->depth = request->depth != 0 ? request->depth : PMCLOG_DEPTH_MAX;
	events->kernel_depth = MIN(events->depth, most);
	events->copies_stacks = HOST_IS_AMD64 && events->depth > 1 &&
	    !request->frame_pointers;
	if (events->copies_stacks)
		return;
	if (request->depth > most)
		warning("call chains are limited to %ld frames; for -z %u, run "
			"'sudo sysctl kernel.perf_event_max_stack=%u'",
		    most, request->depth, request->depth);
	events->depth = events->kernel_depth;
}

static double
frequency_of_all(const struct perf_events *events)
{
	double sum = 0;

	for (size_t i = 0; i < events->count; i++)
		sum += events->all[i].frequency;
	return (sum);
}

uint64_t
events_buffer_size(const struct perf_events *events)
{
	return (events->copies_stacks ? (uint64_t)(frequency_of_all(events) *
					    BUFFERED_WANTED * STACK_MAX) :
					0);
}

void
events_fit_stacks(struct perf_events *events, size_t buffer_size)
{
	double share = (double)buffer_size /
	    MAX(frequency_of_all(events) * BUFFERED_MIN, 8);
	uint32_t size = (uint32_t)MIN(MAX(share, STACK_MIN), STACK_MAX);

	for (size_t i = 0; events->copies_stacks && i < events->count; i++)
		events->all[i].attr.sample_stack_user = size - size % 8;
}

/* The kernel's own build ids are right even for a file that is gone. */
static struct perf_event_attr
sideband_event(void)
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
events_negotiate(struct perf_events *events,
    const struct record_request *request)
{
	struct outbuf why = { .fd = OUTBUF_IN_MEMORY };
	struct denial denial = { 0 };

	*events = (struct perf_events){ .count = request->events.count,
		.sideband = sideband_event() };
	settle_depth(events, request);
	for (size_t i = 0; i < events->count; i++) {
		int status;

		events->all[i].spec = request->events.all[i];
		if ((status = negotiate(&events->all[i], events, &denial)) !=
			EX_OK ||
		    (status = settle_rate(&events->all[i],
			 request->options.quiet)) != EX_OK)
			return (status);
	}
	if (denial.errnum == 0 || request->options.quiet)
		return (EX_OK);
	denial_describe(&why, denial);
	note("only user mode is sampled: %s", message_text(&why));
	free(why.bytes);
	return (EX_OK);
}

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
	    "cannot sample %s: %s", event, message_text(&why));
	free(why.bytes);
	return (status);
}
