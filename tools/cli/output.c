/* Writes a file under another name, and renames it when it is whole. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "compat/array.h"

#include "message.h"
#include "output.h"
#include "packer.h"

#define ELF_MAGIC "\177ELF"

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

	for (size_t i = 0; i < COUNT_OF(numbers); i++)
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
is_elf(const char *path)
{
	char magic[sizeof(ELF_MAGIC)] = "";
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	bool is = fd >= 0 && read(fd, magic, strlen(ELF_MAGIC)) > 0 &&
	    strcmp(magic, ELF_MAGIC) == 0;

	if (fd >= 0)
		close(fd);
	return (is);
}

int
output_spare_elf(const char *path)
{
	if (is_elf(path))
		return (fail(EX_CANTCREAT,
		    "%s: is an ELF file, and is not replaced", path));
	return (EX_OK);
}

static int
fail_to_create(const struct output *output)
{
	return (fail(EX_CANTCREAT, "%s: cannot create: %s", output->name,
	    strerror(errno)));
}

/* Takes target, which is NULL if it could not be had. */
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
	if ((output->text.fd = mkostemp(temporary, O_CLOEXEC)) < 0) {
		status = fail_to_create(output);
		free(temporary);
		free(target);
		return (status);
	}
	unfinished = output->temporary = temporary;
	output->target = target;
	fchmod(output->text.fd, mode); /* some file systems have no modes */
	return (EX_OK);
}

static int
create(struct output *output, const char *path)
{
	mode_t mask = umask(0);

	umask(mask);
	return (start_file(output, strdup(path), 0666 & ~mask));
}

/* A link to the file stays a link, and the file keeps its mode. */
static int
replace(struct output *output, const char *path, const struct stat *old)
{
	int status = output_spare_elf(path);

	if (status != EX_OK)
		return (status);
	if (access(path, W_OK) != 0)
		return (fail_to_create(output));
	return (start_file(output, realpath(path, NULL), old->st_mode & 0777));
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
		    "a log is not written to a terminal; name a file with -%c",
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

	*output = (struct output){ is_standard ? "standard output" : path,
		{ STDOUT_FILENO } };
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
	output->text.fd = open(path, O_WRONLY | O_CLOEXEC | O_NOCTTY);
	return (output->text.fd < 0 ? fail_to_create(output) : EX_OK);
}

int
output_open(struct output *output, const char *path, const struct input *input)
{
	int status = input == NULL ? EX_OK : output_spare(path, input);

	if (status == EX_OK)
		status = open_file(output, path);
	if (status == EX_OK && path != NULL)
		text_fail(&output->text, packer_start(&output->text, path));
	return (status);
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
	struct text *text = &output->text;
	int status;

	text_flush(text);
	text_fail(text, packer_finish(text));
	/* Closing can show a failed write, but another output may follow. */
	if (close(text->fd == STDOUT_FILENO ? dup(text->fd) : text->fd) != 0)
		text_fail(text, errno);
	status = output_report(output->name, text->error);
	if (output->target != NULL && is_whole && status == EX_OK &&
	    rename(output->temporary, output->target) != 0)
		status = fail_to_create(output);
	if (output->target != NULL && (!is_whole || status != EX_OK))
		unlink(output->temporary);
	unfinished = NULL;
	free(output->temporary);
	free(output->target);
	free(text->bytes);
	return (status);
}

int
output_conclude(struct output *output, const struct input *input,
    const struct pmclog_error *error)
{
	int status = output_close(output, error->fault == PMCLOG_FAULT_NONE);

	return (status != EX_OK ? status : input_fail(input, error));
}
