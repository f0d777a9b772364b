/* Any thread may call these functions. */
#include <sys/param.h> /* before all others */

#include <sys/jail.h>
#include <sys/linker.h>
#include <sys/sysctl.h>
#include <sys/uio.h>
#include <sys/user.h>

#include <stdio.h>

#include "compat/memorymap.h"
#include "tools/record/freebsd/kinfo.h"
#include "tools/record/proc.h"

#include "inspector.h"

/* A process's list of files opens with its program and its directories. */
#define LEADING_FILES 6

static void
read_leading_files(int32_t pid, struct process_state *state)
{
	const int name[] = { CTL_KERN, KERN_PROC, KERN_PROC_FILEDESC, pid };
	const size_t least = offsetof(struct kinfo_file, kf_path) + 1;
	struct kinfo_file files[LEADING_FILES] = { 0 };
	size_t size = sizeof(files);

	/* The rest does not fit, and the kernel does not go through it. */
	if (sysctl(name, nitems(name), files, &size, NULL, 0) != 0 &&
	    errno != ENOMEM)
		return;
	for (size_t at = 0; at + least <= size;) {
		const struct kinfo_file *file = (const void *)((char *)files +
		    at);

		if ((size_t)file->kf_structsize < least ||
		    (at += file->kf_structsize) > size)
			break;
		if (file->kf_fd == KF_FD_TYPE_TEXT) {
			strlcpy(state->program, file->kf_path,
			    sizeof(state->program));
			state->program_inode =
			    file->kf_un.kf_file.kf_file_fileid;
		} else if (file->kf_fd == KF_FD_TYPE_ROOT &&
		    file->kf_path[0] == '/') {
			strlcpy(state->root, file->kf_path,
			    sizeof(state->root));
			state->has_root = true;
		}
	}
}

static bool
read_jail(int jid, const char *parameter, char *value, size_t size)
{
	struct iovec pairs[] = {
		{ .iov_base = (char *)"jid", .iov_len = sizeof("jid") },
		{ .iov_base = &jid, .iov_len = sizeof(jid) },
		{ .iov_base = (char *)parameter,
		    .iov_len = strlen(parameter) + 1 },
		{ .iov_base = value, .iov_len = size },
	};

	return (jail_get(pairs, nitems(pairs), JAIL_DYING) >= 0);
}

/* The root of another user's process is hidden, but that of its jail is not. */
static bool
describe(int32_t pid, struct process_state *state)
{
	struct kinfo_proc process;

	if (!kinfo_read(pid, &process))
		return (false);
	*state = (struct process_state){ .birth = kinfo_birth(&process,
					     kinfo_boot_time()) };
	strlcpy(state->name, process.ki_comm, sizeof(state->name));
	read_leading_files(pid, state);
	/* It may have entered a jail between the two. */
	kinfo_read(pid, &process);
	if (process.ki_jid == 0 ||
	    !read_jail(process.ki_jid, "name", state->jail,
		sizeof(state->jail)))
		snprintf(state->jail, sizeof(state->jail), "%d",
		    process.ki_jid);
	if (!state->has_root && process.ki_jid != 0)
		state->has_root = read_jail(process.ki_jid, "path", state->root,
		    sizeof(state->root));
	if (strcmp(state->root, "/") == 0)
		state->root[0] = '\0';
	return (true);
}

struct file_filter {
	void (*take)(void *context, const struct map_entry *mapped);
	void *context;
};

static void
take_if_file(void *context, const struct map_entry *mapped)
{
	const struct file_filter *filter = context;

	if (mapped->path[0] == '/')
		filter->take(filter->context, mapped);
}

static void
list_kernel_files(const struct file_filter *filter)
{
	for (int id = kldnext(0); id > 0; id = kldnext(id)) {
		struct kld_file_stat file = { .version = sizeof(file) };

		if (kldstat(id, &file) == 0)
			filter->take(filter->context,
			    &(struct map_entry){
				.start = (uintptr_t)file.address,
				.path = file.pathname });
	}
}

static void
list_mappings(int32_t pid, void (*take)(void *, const struct map_entry *),
    void *context)
{
	struct file_filter filter = { .take = take, .context = context };
	int fd = pid <= 0 ? -1 : memory_map_open(pid);

	if (pid == PMCLOG_KERNEL_PID)
		list_kernel_files(&filter);
	if (fd < 0)
		return;
	maps_read(fd, take_if_file, &filter);
	close(fd);
}

static bool
is_alive(int32_t pid)
{
	struct kinfo_proc process;

	return (kinfo_read(pid, &process) && process.ki_stat != SZOMB);
}

const struct inspector system_inspector = { .describe = describe,
	.list_mappings = list_mappings,
	.is_alive = is_alive };

void
inspect_threads(int32_t pid, void (*take)(void *, int32_t, const char *),
    void *context)
{
	const int name[] = { CTL_KERN, KERN_PROC,
		KERN_PROC_PID | KERN_PROC_INC_THREAD, pid };
	size_t count;
	struct kinfo_proc *threads = kinfo_list(name, nitems(name), &count);

	for (size_t i = 0; i < count; i++) {
		task_name text;

		strlcpy(text, threads[i].ki_tdname, sizeof(text));
		strlcat(text, threads[i].ki_moretdname, sizeof(text));
		take(context, threads[i].ki_tid, text);
	}
	free(threads);
}
