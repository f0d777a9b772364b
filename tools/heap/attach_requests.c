/* SPDX-License-Identifier: BSD-2-Clause */
/* Looks for the signs of the probe in a process, and sends the request. */
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "compat/clock.h"
#include "compat/memorymap.h"
#include "libpmclog/support/array.h"
#include "libpmclog/support/path.h"
#include "tools/cli/message.h"
#include "tools/probe/protocol.h"
#include "tools/record/proc.h"

#include "attach_requests.h"
#include "heap_stats.h"

#define REQUESTS_MAX 20

/* For this many nanoseconds, a new process may yet be loading its probe. */
#define YOUTH 2000000000

static const char has_ended[] = "it has ended";
static const char is_foreign[] = "it belongs to another user; record with sudo";
static const char has_no_probe[] =
    "it has no probe; start it with LD_PRELOAD=" PROBE_FILE
    ", or link it with that library";
static const char is_deaf[] = "it has removed the probe's SIGURG handler";

struct map_scan {
	size_t lines;
	bool has_probe;
};

static void
scan_mapping(void *context, const struct map_entry *mapped)
{
	struct map_scan *scan = context;

	scan->lines++;
	scan->has_probe |= strncmp(path_name(mapped->path), PROBE_FILE,
			       strlen(PROBE_FILE)) == 0;
}

/* A program that catches every signal does not count. */
static bool
catches_marker(int32_t pid)
{
	return (process_catches(pid, PROBE_MARKER) &&
	    !process_catches(pid, PROBE_MARKER - 1) &&
	    !process_catches(pid, PROBE_MARKER + 1));
}

static const char *
lack_of(int32_t pid)
{
	struct map_scan scan = { 0 };
	int map;

	if (kill(pid, 0) != 0)
		return (errno == ESRCH ? has_ended : is_foreign);
	if ((map = memory_map_open(pid)) >= 0) {
		maps_read(map, scan_mapping, &scan);
		close(map);
	}
	if (scan.lines > 0 ? !scan.has_probe : !catches_marker(pid))
		return (has_no_probe);
	return (process_catches(pid, PROBE_SIGNAL) ? NULL : is_deaf);
}

struct attach_request *
attach_requests_find(const struct attach_requests *requests, int32_t pid)
{
	for (size_t i = 0; i < requests->count; i++)
		if (requests->all[i].process.id == pid)
			return (&requests->all[i]);
	return (NULL);
}

bool
attach_requests_list(struct attach_requests *requests,
    const struct targets *targets, bool of_children)
{
	struct proc_list procs;
	bool ok = targets_list_with_descendants(targets, &procs);

	for (size_t i = 0; ok && i < procs.count; i++) {
		const struct proc_info *process = &procs.all[i];
		struct attach_request attach = { .process = *process,
			.is_target = !of_children,
			.answer = ETIMEDOUT };

		if (process->is_chosen &&
		    targets_have(targets, process->id) != of_children)
			ok = ARRAY_ADD(requests->all, requests->count, &attach);
	}
	free(procs.all);
	return (ok);
}

static bool
is_open(const struct attach_request *attach)
{
	return (attach->lack == NULL &&
	    (attach->answer == ETIMEDOUT || attach->answer == EBUSY));
}

bool
attach_requests_are_open(const struct attach_requests *requests)
{
	for (size_t i = 0; i < requests->count; i++)
		if (is_open(&requests->all[i]))
			return (true);
	return (false);
}

bool
attach_requests_send(struct attach_requests *requests, uint32_t token)
{
	union sigval start = { .sival_int = (int)(PROBE_START | token) };
	bool goes_on = false;

	for (size_t i = 0; i < requests->count; i++) {
		struct attach_request *attach = &requests->all[i];
		int32_t pid = attach->process.id;
		const char *lack;

		if (!is_open(attach) || attach->requests == REQUESTS_MAX)
			continue;
		if ((lack = lack_of(pid)) != NULL) {
			attach->blocked_checks += lack == is_deaf;
			if (lack == has_ended ||
			    host_nanoseconds() > attach->process.birth + YOUTH)
				attach->lack = lack;
			goes_on |= attach->lack == NULL;
			continue;
		}
		attach->requests++;
		goes_on |= sigqueue(pid, PROBE_SIGNAL, start) == 0;
	}
	return (goes_on);
}

static const char *
excuse_of(const struct attach_request *attach)
{
	if (attach->lack != NULL)
		return (attach->lack);
	if (attach->answer != ETIMEDOUT)
		return (heap_stats_failure(attach->answer));
	return (
	    "its probe does not answer; the process is stopped, blocks or handles SIGURG "
	    "itself, has privileges, or is in capability mode or another network namespace");
}

static void
warn_of(const struct attach_request *attach)
{
	warning("process %" PRId32 " (%s) is not recorded: %s",
	    attach->process.id, attach->process.name, excuse_of(attach));
}

static int
fail_for(const struct attach_request *attach)
{
	int status = attach->lack == is_foreign ? EX_NOPERM : EX_UNAVAILABLE;

	return (fail(attach->lack == has_ended ? EX_NOINPUT : status,
	    "cannot record process %" PRId32 " (%s): %s", attach->process.id,
	    attach->process.name, excuse_of(attach)));
}

int
attach_requests_report(const struct attach_requests *requests)
{
	int status = requests->count > 0 ?
	    EX_OK :
	    fail(EX_NOINPUT, "the process has ended");
	bool has_any = false;

	for (size_t i = 0; i < requests->count; i++)
		has_any |= requests->all[i].answer == 0;
	for (size_t i = 0; i < requests->count; i++) {
		if (!has_any)
			status = fail_for(&requests->all[i]);
		else if (requests->all[i].answer != 0)
			warn_of(&requests->all[i]);
	}
	return (status);
}

/*
 * One that was asked just now has had no time. One that has changed was passing
 * by.
 */
void
attach_requests_warn(const struct attach_requests *requests)
{
	for (size_t i = 0; i < requests->count; i++) {
		struct attach_request attach = requests->all[i];
		bool has_failed;

		/* The recording may have ended during its youth. */
		if (is_open(&attach) && attach.blocked_checks > 1 &&
		    attach.requests == 0)
			attach.lack = is_deaf;
		has_failed = attach.lack == NULL ?
		    attach.answer != 0 && attach.requests > 1 :
		    attach.lack == is_deaf;
		if (!attach.is_target && has_failed &&
		    lack_of(attach.process.id) == attach.lack)
			warn_of(&attach);
	}
}
