/* Lists processes by sysctl(3). */
#include <sys/param.h>
#include <sys/sysctl.h>
#include <sys/time.h>
#include <sys/user.h>

#include <signal.h>
#include <stdio.h>

#include "compat/clock.h"
#include "tools/record/roll.h"

/* The date at which the monotonic clock started, or zero if it is unknown. */
static struct timeval
boot_time(void)
{
	const int name[] = { CTL_KERN, KERN_BOOTTIME };
	struct timeval boot = { 0 };
	size_t size = sizeof(boot);

	sysctl(name, nitems(name), &boot, &size, NULL, 0);
	return (boot);
}

/* On the monotonic clock. The kernel gives a date. */
static uint64_t
birth_of(const struct kinfo_proc *process, struct timeval boot)
{
	struct timeval birth;

	if (!timerisset(&boot) || timercmp(&process->ki_start, &boot, <))
		return (0);
	timersub(&process->ki_start, &boot, &birth);
	return ((uint64_t)birth.tv_sec * NANOSECONDS + birth.tv_usec * 1000);
}

bool
roll_call(struct roll *roll)
{
	const int name[] = { CTL_KERN, KERN_PROC, KERN_PROC_PROC };
	const struct timeval boot = boot_time();
	struct kinfo_proc *all;
	size_t size = 0;

	*roll = (struct roll){ NULL };
	sysctl(name, nitems(name), NULL, &size, NULL, 0);
	if ((all = array_new(size *= 2, 1)) == NULL)
		return (false);
	if (sysctl(name, nitems(name), all, &size, NULL, 0) != 0)
		size = 0;
	if ((roll->all = array_new(size / sizeof(*all), sizeof(*roll->all))) !=
	    NULL) {
		for (; roll->count < size / sizeof(*all); roll->count++) {
			const struct kinfo_proc *process = &all[roll->count];
			struct running *running = &roll->all[roll->count];

			*running = (struct running){ process->ki_pid,
				process->ki_ppid,
				.birth = birth_of(process, boot),
				.is_zombie = process->ki_stat == SZOMB };
			snprintf(running->name, sizeof(running->name), "%s",
			    process->ki_comm);
		}
		qsort(roll->all, roll->count, sizeof(*roll->all),
		    running_by_id);
	}
	free(all);
	return (roll->all != NULL);
}

static bool
describe(int32_t pid, struct kinfo_proc *process)
{
	const int name[] = { CTL_KERN, KERN_PROC, KERN_PROC_PID, pid };
	size_t size = sizeof(*process);

	return (sysctl(name, nitems(name), process, &size, NULL, 0) == 0 &&
	    size == sizeof(*process));
}

bool
process_catches(int32_t pid, int number)
{
	struct kinfo_proc process;

	return (describe(pid, &process) && process.ki_stat != SZOMB &&
	    sigismember(&process.ki_sigcatch, number) == 1);
}

bool
process_user(int32_t pid, uid_t *user)
{
	struct kinfo_proc process;

	if (!describe(pid, &process))
		return (false);
	*user = process.ki_uid;
	return (true);
}

int32_t
process_own_pid(int32_t pid)
{
	return (pid);
}
