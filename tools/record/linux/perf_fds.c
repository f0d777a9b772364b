/* Opens events, and leads their records to the buffers. */
#include <sys/ioctl.h>

#include <errno.h>
#include <unistd.h>

#include "libpmclog/support/array.h"

#include "procfs.h"
#include "perf_fds.h"

/* The small cores of Intel's hybrid CPUs have a unit of their own. */
static int
open_on_any_core(struct perf_event_attr attr, pid_t tid, int cpu)
{
	int fd = event_open(&attr, tid, cpu);
	long unit;

	if (fd >= 0 || errno != ENOENT)
		return (fd);
	if ((unit = setting_of("/sys/bus/event_source/devices/cpu_atom/type",
		 0)) == 0 ||
	    attr.type == PERF_TYPE_RAW) {
		errno = ENOENT;
		return (-1);
	}
	attr.config |= (uint64_t)unit << 32;
	return (event_open(&attr, tid, cpu));
}

static int
keep(struct taps *taps, struct tap tap)
{
	uint32_t count = taps->ids.row_count;
	struct tap *all = array_room(taps->all, count, sizeof(*all));
	uint64_t id;

	if (all == NULL)
		return (ENOMEM);
	taps->all = all;
	if (ioctl(tap.fd, PERF_EVENT_IOC_SET_OUTPUT,
		buffers_fd(taps->buffers, tap.cpu, tap.event == TAP_NEWS)) !=
		0 ||
	    ioctl(tap.fd, PERF_EVENT_IOC_ID, &id) != 0)
		return (errno);
	all[count] = tap;
	return (table_add(&taps->ids, &id, sizeof(id), 0) == count ? 0 :
								     ENOMEM);
}

/* A CPU that is offline has no device. */
static int
open_on_cpus(struct taps *taps, unsigned event, pid_t tid, bool waits_for_exec)
{
	struct perf_event_attr attr = event == TAP_NEWS ?
	    taps->events->news :
	    taps->events->all[event].attr;
	int error = 0;

	attr.inherit = tid != ALL_THREADS;
	attr.disabled = attr.enable_on_exec = waits_for_exec;
	taps->failed = event == TAP_NEWS ? "processes" :
					   taps->events->all[event].name;
	for (unsigned cpu = 0; error == 0 && cpu < taps->buffers->cpus; cpu++) {
		struct tap tap = { .cpu = cpu, .event = event };

		if (event != TAP_NEWS &&
		    !cpu_is_chosen(&taps->events->all[event].spec.cpus, cpu))
			continue;
		if ((tap.fd = open_on_any_core(attr, tid, (int)cpu)) < 0)
			error = errno == ENODEV ? 0 : errno;
		else if ((error = keep(taps, tap)) != 0)
			close(tap.fd);
	}
	return (error);
}

/*
 * News come first, so that a thread which inherits samples has inherited those.
 */
int
taps_open(struct taps *taps, pid_t tid, bool waits_for_exec)
{
	bool is_system = tid == ALL_THREADS;
	int error = 0;

	if (is_system == taps->system_has_news)
		error = open_on_cpus(taps, TAP_NEWS, tid, waits_for_exec);
	for (unsigned i = 0; error == 0 && i < taps->events->count; i++)
		if (taps->events->all[i].spec.is_system == is_system)
			error = open_on_cpus(taps, i, tid, waits_for_exec);
	return (error);
}

const struct tap *
taps_find(const struct taps *taps, uint64_t id)
{
	uint32_t row = table_find(&taps->ids, &id, sizeof(id));

	return (row == TABLE_NO_ROW ? NULL : &taps->all[row]);
}

void
taps_stop(const struct taps *taps)
{
	for (uint32_t i = 0; i < taps->ids.row_count; i++)
		if (taps->all[i].event != TAP_NEWS)
			ioctl(taps->all[i].fd, PERF_EVENT_IOC_DISABLE, 0);
}

uint64_t
tap_lost(const struct tap *tap)
{
	uint64_t values[2];

	return (tap->event != TAP_NEWS &&
		    read(tap->fd, values, sizeof(values)) == sizeof(values) ?
		values[1] :
		0);
}

void
taps_release(struct taps *taps)
{
	for (uint32_t i = 0; i < taps->ids.row_count; i++)
		close(taps->all[i].fd);
	free(taps->all);
	table_release(&taps->ids);
}
