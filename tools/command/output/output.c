/* SPDX-License-Identifier: BSD-2-Clause */
/* Writes a file under another name, and renames it when it is whole. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "libpmclog/support/array.h"
#include "tools/cli/message.h"
#include "tools/formats/privacy.h"

#include "filekind.h"
#include "output.h"
#include "packer.h"

/* What to remove if a signal ends the program. */
static _Atomic(const char *) unfinished;

static void
remove_unfinished(int number)
{
	const char *path = unfinished;

	if (path != NULL)
		unlink(path);
	signal(number, SIG_DFL);
	raise(number);
}

static void
catch_signals(void)
{
	static const int numbers[] = { SIGHUP, SIGINT, SIGQUIT, SIGPIPE,
		SIGTERM };

	for (size_t i = 0; i < nitems(numbers); i++)
		if (signal(numbers[i], remove_unfinished) == SIG_IGN)
			signal(numbers[i], SIG_IGN);
}

bool
is_same_file(const struct stat *a, const struct stat *b)
{
	return (S_ISREG(a->st_mode) && S_ISREG(b->st_mode) &&
	    a->st_dev == b->st_dev && a->st_ino == b->st_ino);
}

static bool
may_replace(enum output_kind kind, enum file_kind old)
{
	switch (old) {
	case FILE_OTHER:
		return (true);
	case FILE_LOG:
		return (kind == OUTPUT_LOG || kind == OUTPUT_DUMP);
	case FILE_ARCHIVE:
		return (kind == OUTPUT_ARCHIVE || kind == OUTPUT_DUMP);
	case FILE_TARBALL:
		return (kind == OUTPUT_DUMP);
	default:
		return (false);
	}
}

static int
check_old_file(const char *path, enum output_kind kind)
{
	static const char *const names[] = {
		[FILE_LOG] = "a log",
		[FILE_ARCHIVE] = "an archive",
		[FILE_TARBALL] = "a tarball",
		[FILE_ELF] = "an ELF file",
	};
	enum file_kind old;
	int error = file_kind_of(path, &old);

	if (error != 0)
		return (fail(EX_CANTCREAT,
		    "%s: is not replaced, because it cannot be read to check "
		    "whether it is a log: %s",
		    path, strerror(error)));
	if (!may_replace(kind, old))
		return (fail(EX_CANTCREAT,
		    "%s: is %s, and is not replaced by another kind of file; "
		    "choose another name, or remove it first",
		    path, names[old]));
	return (EX_OK);
}

int
output_check(const char *path, enum output_kind kind)
{
	struct stat old;
	int status;

	if (!is_standard_output(path) && stat(path, &old) == 0 &&
	    S_ISREG(old.st_mode) && old.st_size > 0 &&
	    (status = check_old_file(path, kind)) != EX_OK)
		return (status);
	return (packer_check_name(path, kind == OUTPUT_ARCHIVE));
}

static int
fail_to_create(const struct output *output)
{
	if (errno == ENOMEM)
		return (fail_memory());
	return (fail(EX_CANTCREAT, "%s: cannot create: %s", output->name,
	    strerror(errno)));
}

/*
 * Takes target, which is NULL if it could not be had. The file has mode 600
 * until it is closed, since only then are all inputs known.
 */
static int
start_file(struct output *output, char *target, mode_t mode)
{
	const char *slash = target == NULL ? NULL : strrchr(target, '/');
	char *temporary;
	int status;

	if (target == NULL)
		return (fail_to_create(output));
	if (asprintf(&temporary, "%.*s.pmckit-XXXXXX",
		slash == NULL ? 0 : (int)(slash + 1 - target), target) < 0) {
		free(target);
		return (fail_memory());
	}
	catch_signals();
	if ((output->out.fd = mkostemp(temporary, O_CLOEXEC)) < 0) {
		status = fail_to_create(output);
		free(temporary);
		free(target);
		return (status);
	}
	unfinished = output->temporary = temporary;
	output->target = target;
	output->mode = mode;
	return (EX_OK);
}

static mode_t
apply_umask(mode_t mode)
{
	mode_t mask = umask(0);

	umask(mask);
	return (mode & ~mask);
}

static int
create(struct output *output, const char *path)
{
	return (start_file(output, strdup(path), apply_umask(0666)));
}

/*
 * A link to the file stays a link. The file keeps its mode, and its group if
 * that is possible; another group gets no more than everyone had.
 */
static int
replace(struct output *output, const char *path, const struct stat *old)
{
	int status;

	if (access(path, W_OK) != 0)
		return (fail_to_create(output));
	status = start_file(output, realpath(path, NULL), old->st_mode & 0777);
	if (status == EX_OK &&
	    fchown(output->out.fd, (uid_t)-1, old->st_gid) != 0)
		output->mode &= ~S_IRWXG | (old->st_mode & S_IRWXO) << 3;
	return (status);
}

/*
 * Narrows a file that the shell has opened. Failures are ignored here and
 * below, since some file systems have no modes.
 */
static void
restrict_in_place(int fd)
{
	struct stat status;
	mode_t mode;

	if (fstat(fd, &status) != 0 || !S_ISREG(status.st_mode))
		return;
	mode = privacy_limit_mode(fd, NULL, status.st_mode);
	if (mode != status.st_mode)
		fchmod(fd, mode & ALLPERMS);
}

void
output_restrict(struct output *output)
{
	if (output->input != NULL)
		privacy_add_images(output->input->images);
	if (output->target == NULL)
		restrict_in_place(output->out.fd);
}

int
output_make_directory(const char *path)
{
	struct stat status;
	int fd;

	if (mkdir(path, S_IRWXU) != 0)
		return (errno == EEXIST ?
			EX_OK :
			fail(EX_CANTCREAT, "%s: cannot create: %s", path,
			    strerror(errno)));
	fd = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
	if (fd < 0)
		return (EX_OK); /* it stays private */
	if (fstat(fd, &status) == 0)
		fchmod(fd,
		    privacy_limit_mode(fd, path, apply_umask(0777)) |
			(status.st_mode & S_ISGID));
	close(fd);
	return (EX_OK);
}

bool
is_standard_output(const char *path)
{
	return (path == NULL || strcmp(path, "-") == 0);
}

bool
output_is_terminal(const char *path)
{
	return (is_standard_output(path) && isatty(STDOUT_FILENO));
}

int
output_spare_terminal(const char *path, char letter)
{
	if (output_is_terminal(path))
		return (fail_usage(
		    "cannot write a binary log to a terminal; name a file with -%c",
		    letter));
	return (EX_OK);
}

int
output_spare(const char *path, const struct input *input)
{
	bool is_standard = is_standard_output(path);
	struct stat old;

	if ((is_standard ? fstat(STDOUT_FILENO, &old) : stat(path, &old)) ==
		0 &&
	    is_same_file(&old, &input->status))
		return (fail(EX_CANTCREAT, "%s: is the log that is being read",
		    is_standard ? "standard output" : path));
	return (EX_OK);
}

static int
open_file(struct output *output, const char *path)
{
	bool is_standard = is_standard_output(path);
	struct stat standard = { 0 }, old;

	*output = (struct output){ .name = is_standard ? "standard output" :
							 path,
		.out = { .fd = STDOUT_FILENO } };
	fstat(STDOUT_FILENO, &standard);
	if (is_standard)
		old = standard;
	else if (stat(path, &old) != 0)
		return (errno == ENOENT ? create(output, path) :
					  fail_to_create(output));
	/* /dev/stdout may lead to a file that the shell has opened. */
	if (is_standard || is_same_file(&old, &standard))
		return (EX_OK);
	if (S_ISREG(old.st_mode))
		return (replace(output, path, &old));
	output->out.fd = open(path, O_WRONLY | O_CLOEXEC | O_NOCTTY);
	return (output->out.fd < 0 ? fail_to_create(output) : EX_OK);
}

int
output_open_as(struct output *output, const char *path,
    const struct input *input, enum output_kind kind)
{
	int status = input == NULL ? EX_OK : output_spare(path, input);

	if (status != EX_OK || (status = output_check(path, kind)) != EX_OK ||
	    (status = open_file(output, path)) != EX_OK)
		return (status);
	output->input = input;
	output_restrict(output);
	if (kind == OUTPUT_ARCHIVE)
		outbuf_fail(&output->out, packer_start_tar(&output->out, path));
	else if (path != NULL)
		outbuf_fail(&output->out, packer_start(&output->out, path));
	return (EX_OK);
}

int
output_open(struct output *output, const char *path, const struct input *input)
{
	return (output_open_as(output, path, input, OUTPUT_REPORT));
}

int
output_report(const char *name, int error)
{
	if (error == 0)
		return (EX_OK);
	if (error == ENOMEM)
		return (fail_memory());
	return (fail(EX_IOERR, "%s: cannot write: %s", name, strerror(error)));
}

int
output_close(struct output *output, bool is_whole)
{
	struct outbuf *out = &output->out;
	int status;

	is_whole = is_whole && message_status(EX_OK) == EX_OK;
	output_restrict(output);
	outbuf_flush(out);
	outbuf_fail(out, packer_finish(out));
	if (output->target != NULL && is_whole)
		fchmod(out->fd,
		    privacy_limit_mode(out->fd, output->temporary,
			output->mode));
	/* Closing can show a failed write, but another output may follow. */
	if (close(out->fd == STDOUT_FILENO ? dup(out->fd) : out->fd) != 0)
		outbuf_fail(out, errno);
	status = output_report(output->name, out->error);
	if (output->target != NULL && is_whole && status == EX_OK &&
	    rename(output->temporary, output->target) != 0)
		status = fail_to_create(output);
	if (output->target != NULL && (!is_whole || status != EX_OK))
		unlink(output->temporary);
	unfinished = NULL;
	free(output->temporary);
	free(output->target);
	free(out->bytes);
	return (status);
}

int
output_finish(struct output *output, int status)
{
	int closing = output_close(output, status == EX_OK);

	return (status != EX_OK ? status : closing);
}

int
output_conclude(struct output *output, const struct input *input,
    const struct pmclog_error *error)
{
	int status = output_close(output, error->fault == PMCLOG_FAULT_NONE);

	return (status != EX_OK ? status : input_fail(input, error));
}
