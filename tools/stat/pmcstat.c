/* SPDX-License-Identifier: BSD-2-Clause */
/* The first form: decides between recording, a whole log and the live view. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "compat/host.h"
#include "tools/cli/message.h"
#include "tools/command/command.h"
#include "tools/command/input.h"
#include "tools/command/stream_input.h"

#include "analysis.h"
#include "forms.h"
#include "listen.h"

/* As in pmcstat, an interrupt ends a piped log, and what came is analysed. */

#define GRACE_SECONDS 2

static volatile sig_atomic_t is_interrupted;

static void
wind_down(int number)
{
	int saved = errno, nothing;

	if (number == SIGINT && !is_interrupted) {
		is_interrupted = true;
		alarm(GRACE_SECONDS);
	} else if ((nothing = open("/dev/null", O_RDONLY)) >= 0) {
		dup2(nothing, STDIN_FILENO);
		close(nothing);
	}
	errno = saved;
}

/* As input_open() on standard input. */
static int
input_open_until_interrupt(struct input *input, const struct options *options)
{
	const struct sigaction action = { .sa_handler = wind_down };
	struct sigaction interrupt, timer;
	int status;

	sigaction(SIGINT, NULL, &interrupt);
	if (interrupt.sa_handler == SIG_IGN)
		return (input_open(input, "-", options));
	sigaction(SIGALRM, &action, &timer);
	sigaction(SIGINT, &action, NULL);
	status = input_open(input, "-", options);
	sigaction(SIGINT, &interrupt, NULL);
	if (is_interrupted)
		alarm(0);
	sigaction(SIGALRM, &timer, NULL);
	if (is_interrupted && status == EX_OK)
		warning(
		    "%s: was interrupted, so the end of the log may be missing",
		    input->name);
	return (status);
}

static bool
is_file(const char *directory, const char *path)
{
	char joined[2 * PATH_MAX];
	struct stat status;

	snprintf(joined, sizeof(joined), "%s%s", directory, path);
	return (stat(joined, &status) == 0 && S_ISREG(status.st_mode));
}

/* -k may name the kernel itself, here or in a root, for its directory. */
static void
cut_kernel_name(char *path, const struct words *roots)
{
	char *slash = strrchr(path, '/');
	bool names_file = is_file("", path);

	for (size_t i = 0; i < roots->count && path[0] == '/'; i++)
		names_file |= is_file(roots->all[i], path);
	if (names_file && slash == NULL)
		memcpy(path, ".", sizeof("."));
	else if (names_file)
		slash[slash == path] = '\0';
}

/* Other outputs need the whole log, so beside them the view is drawn once. */
static bool
is_live(const struct stat_request *request)
{
	bool has_others = request->gmon;

	if (!request->top)
		return (false);
	for (size_t i = 0; i < PRODUCT_COUNT; i++)
		has_others |= request->paths[i] != NULL;
	if (has_others && !request->options.quiet)
		note("when combined with another output, -T is drawn only when "
		     "the log ends");
	return (!has_others);
}

/* Any pipe or connection is read as standard input. */
static int
read_log(struct analysis *analysis, struct stat_request *request)
{
	struct options *options = &request->options;
	struct input *input = &analysis->input;
	const char *log = request->log;
	int status = EX_OK;

	if (is_address(log)) {
		status = listen_at(options->input_name = log, request->senders);
		log = "-";
	}
	if (status != EX_OK ||
	    (status = input_name(input, log, options)) != EX_OK)
		return (status);
	if (!S_ISFIFO(input->status.st_mode) &&
	    !S_ISSOCK(input->status.st_mode)) {
		status = input_open(input, log, options);
		return (status != EX_OK ? status : analyze_whole(analysis));
	}
	options->input_name = input->name;
	if (strcmp(log, "-") != 0 &&
	    (status = stream_input_redirect(input, 0)) != EX_OK)
		return (status);
	if ((analysis->is_live = is_live(request)))
		return (analyze_live(analysis));
	status = input_open_until_interrupt(input, options);
	return (status != EX_OK ? status : analyze_whole(analysis));
}

static int
run(const char *none, const struct options *options)
{
	struct stat_request request = *(const struct stat_request *)options;
	struct analysis analysis;
	int status = request_check(&request);

	(void)none;
	if (status != EX_OK)
		return (status);
	request.options.quiet = request.verbosity == 0;
	for (size_t i = 0; i < options->kernel_dirs.count; i++)
		cut_kernel_name((char *)options->kernel_dirs.all[i],
		    &options->roots);
	if ((status = analysis_start(&analysis, &request)) == EX_OK)
		status = read_log(&analysis, &request);
	analysis_release(&analysis);
	return (status);
}

int
pmcstat_main(int argc, char **argv)
{
	static const struct command command = {
		.name = "pmclog-stat",
		.usage = "-R LOG [FLAG]...\n"
			 "   or: pmclog-stat filter [FLAG]... LOG OUT\n"
			 "   or: pmclog-stat summary [FLAG]... LOG",
		.about =
		    "Do what pmcstat -R, pmc filter and pmc summary do, with the same flags and\n"
		    "formats. filter and summary each have their own --help. If no output is chosen,\n"
		    "print the records. On FreeBSD, recording commands are passed to pmcstat.\n",
		.examples =
		    "  pmclog-stat -R run.pmclog -z16 -G run.graph\n"
		    "  pmclog-stat -R router.pmclog.xz -r router-files -F callgrind.out\n"
		    "  pmclog-stat -R run.pmclog -g && gprof /boot/kernel/kernel */kernel.gmon\n"
		    "  pmcstat -S instructions -O - | pmclog-stat -R - -T -w 1\n",
		.option_groups = OPTIONS_PMC | OPTIONS_PMCSTAT,
		.operands = OPERANDS_OWN,
		.own_rows = request_rows,
		.run = run,
	};
	const struct syntax syntax = { .groups = command.option_groups,
		.own = request_rows };
	struct stat_request request = request_start();

	if (options_have(RECORDING_FLAGS, syntax, argc, argv) &&
	    !options_have("R", syntax, argc, argv))
		return (hand_off(HOST_PMCSTAT, argv));
	return (command_main_into(&command, &request.options, argc, argv));
}
