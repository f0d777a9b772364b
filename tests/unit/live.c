/* pmclog-stat -T on a terminal, with the log on its standard input. */
#include <sys/socket.h>
#include <sys/wait.h>

#include <signal.h>

#include "libpmclog/input/magic.h"
#include "logs.h"
#include "terminal.h"

/* In /bin/pie. The last three are return addresses. */
#define BIAS 0x5000000
#define LEAF_A (BIAS + 0x1354)
#define LEAF_B (BIAS + 0x1384)
#define PARSE (BIAS + 0x1424)
#define IN_COMPUTE (BIAS + 0x13be)
#define IN_WALK (BIAS + 0x1415)
#define IN_MAIN (BIAS + 0x14dc)

#define OTHER_CPU 0x100000
#define OTHER_EVENT 1

#define HEADING "%SAMP IMAGE      FUNCTION                       CALLERS\n"

static struct terminal terminal;
static struct termios found;
static struct log *unsent;
static int feed;
static pid_t viewer;

/* In one write, so that no drawing has only a part. */
static void
send_log(void)
{
	assert_int_equal(write(feed, unsent->bytes, unsent->size),
	    unsent->size);
	unsent->size = 0;
}

static void
sample(uint32_t pmcid, uint64_t leaf, uint64_t caller, int count)
{
	while (count-- > 0)
		add(unsent,
		    RECORD(CALLCHAIN, .time = 9, .pid = 1, .pmcid = pmcid,
			.cpu = pmcid == OTHER_CPU, .flags = PMCLOG_SAMPLE_USER,
			CHAIN(leaf, caller, IN_MAIN)));
}

/*
 * As a shell does, the leader of the session runs the view as a job. It passes
 * on the status, and tells of a stop.
 */
static void
lead_session(int input, int report, char *variable)
{
	pid_t job;
	int status;

	setsid();
	ioctl(terminal.slave, TIOCSCTTY, 0);
	signal(SIGTTOU, SIG_IGN);
	if ((job = fork()) == 0) {
		setpgid(0, 0);
		tcsetpgrp(terminal.slave, job = getpid());
		dup2(input, STDIN_FILENO);
		dup2(terminal.slave, STDOUT_FILENO);
		dup2(terminal.slave, STDERR_FILENO);
		unsetenv("NO_COLOR");
		setenv("TERM", "xterm", 1);
		putenv(variable);
		for (int number = 1; number < NSIG; number++)
			signal(number, SIG_DFL);
		if (write(report, &job, sizeof(job)) > 0)
			execlp("pmclog-stat", "pmclog-stat", "-R-", "-Tw0.05",
			    "-rtestdata/roots/amd64", (char *)NULL);
		_exit(1);
	}
	while (waitpid(job, &status, WUNTRACED) == job && WIFSTOPPED(status))
		dprintf(terminal.slave, "Stopped\n");
	dprintf(terminal.slave, "Ended with %s %d\n",
	    WIFEXITED(status) ? "status" : "signal",
	    WIFEXITED(status) ? WEXITSTATUS(status) : WTERMSIG(status));
	while (read(report, &status, 1) > 0)
		continue;
	_exit(0);
}

static int session = -1;

static void
start_with(char *variable)
{
	int ends[2], pair[2];

	open_terminal(&terminal);
	assert_int_equal(tcgetattr(terminal.slave, &found), 0);
	assert_int_equal(pipe(ends), 0);
	assert_int_equal(socketpair(AF_UNIX, SOCK_STREAM, 0, pair), 0);
	if (fork() == 0) {
		close(ends[1]);
		close(pair[0]);
		close(terminal.master);
		lead_session(ends[0], pair[1], variable);
	}
	close(ends[0]);
	close(pair[1]);
	feed = ends[1];
	session = pair[0];
	assert_int_equal(read(session, &viewer, sizeof(viewer)),
	    sizeof(viewer));
	unsent = start_log();
	add(unsent, RECORD(PMCALLOCATEDYN, .text = "cycles"));
	add(unsent,
	    RECORD(PMCALLOCATEDYN, .pmcid = OTHER_CPU, .text = "cycles"));
	add(unsent,
	    RECORD(PMCALLOCATEDYN, .pmcid = OTHER_EVENT, .text = "stalls"));
	add(unsent,
	    RECORD(PROCEXEC, .pid = 1, .dynaddr = BIAS, .text = "/bin/pie"));
}

/* With running totals, 20 samples of cycles stay on the screen. */
static void
start_totals_with(char *variable)
{
	start_with(variable);
	await(&terminal, "Waiting for samples");
	type(&terminal, "ca");
	await(&terminal, "Key: c => running totals");
	sample(0, LEAF_A, IN_WALK, 12);
	sample(0, LEAF_A + 8, IN_COMPUTE, 5);
	sample(OTHER_CPU, LEAF_B, IN_COMPUTE, 2);
	sample(OTHER_CPU, PARSE, IN_MAIN, 1);
	sample(OTHER_EVENT, LEAF_B, IN_WALK, 5);
	send_log();
	await(&terminal,
	    "  5.0 pie        parse                          main\n");
}

static void
start_totals(void)
{
	start_totals_with("TERM=xterm");
}

static void
assert_as_found(void)
{
	struct termios now;

	assert_int_equal(tcgetattr(terminal.slave, &now), 0);
	assert_int_equal(now.c_lflag, found.c_lflag);
	assert_int_equal(now.c_iflag, found.c_iflag);
	assert_int_equal(now.c_oflag, found.c_oflag);
	assert_memory_equal(now.c_cc, found.c_cc, sizeof(now.c_cc));
	assert_false(terminal.is_alternate);
	assert_false(terminal.hides_cursor);
	assert_false(terminal.cuts_lines);
}

static void
await_end(const char *how)
{
	await(&terminal, how);
	viewer = 0;
	assert_as_found();
}

static int
clean_up(void **state)
{
	(void)state;
	if (session < 0)
		return (0);
	if (viewer > 0)
		kill(viewer, SIGKILL);
	close(feed);
	close(session);
	close(terminal.master);
	close(terminal.slave);
	session = -1;
	return (wait(NULL) > 0 ? 0 : -1);
}

TEST(it_updates_in_place_and_quits_on_q)
{
	start_with("TERM=xterm");
	sample(0, LEAF_A, IN_WALK, 3);
	send_log();
	await(&terminal,
	    "PMC: [cycles] Samples: 3 (100.0%) , 0 unresolved\n\n" HEADING
	    "100.0 pie        leaf_a                         walk\n");
	assert_true(terminal.is_alternate);
	assert_memory_equal(shown(&terminal), "PMC", 3);
	sample(OTHER_CPU, LEAF_B, IN_COMPUTE, 2);
	send_log();
	await(&terminal,
	    "Samples: 2 (100.0%) , 0 unresolved\n\n" HEADING
	    "100.0 pie        leaf_b                         compute\n\n");
	await(&terminal, "Samples: 0 (0.0%) , 0 unresolved\n\n\n\n");
	type(&terminal, "q");
	await_end("CONVERSION STATISTICS:\n"
		  " #exec/elf                                1\n"
		  " #samples/total                           5\n"
		  "Ended with status 0");
	assert_memory_equal(shown(&terminal), "CONVERSION", 10);
}

TEST(it_follows_the_size_even_while_paused)
{
	start_totals();
	type(&terminal, " ");
	await(&terminal, "paused");
	await(&terminal, "walk:60.0 compute:25.0\n");
	while (take_output(&terminal, 200))
		continue;
	resize(&terminal, 5, 66);
	await(&terminal,
	    "leaf_a                         walk:60.0 ...\n"
	    " 10.0 pie        leaf_b                         compute\n");
	assert_false(terminal.has_overflowed);
	resize(&terminal, 6, 74);
	await(&terminal, "walk:60.0 compute:25.0\n");
	await(&terminal, "parse                          main\n");
	assert_false(terminal.has_overflowed);
}

TEST(totals_go_on_through_a_pause_until_deltas_are_chosen)
{
	start_totals();
	type(&terminal, " ");
	await(&terminal, "paused");
	sample(0, LEAF_B, IN_COMPUTE, 20);
	send_log();
	for (int i = 0; i < 4000 && take_output(&terminal, 300); i++)
		continue;
	assert_non_null(strstr(shown(&terminal), "Samples: 20 "));
	type(&terminal, " ");
	await(&terminal, " 55.0 pie        leaf_b");
	type(&terminal, "cd");
	await(&terminal, "Samples: 0 ");
}

TEST(keys_choose_the_counter)
{
	start_totals();
	await(&terminal, "PMC: [cycles] Samples: 20 (80.0%)");
	type(&terminal, "p");
	await(&terminal, "PMC: [stalls] Samples: 5 (20.0%)");
	type(&terminal, "pm");
	await(&terminal, "PMC: cycles.0 Samples: 17 (68.0%)");
	type(&terminal, "p");
	await(&terminal, "PMC: cycles.1 Samples: 3 (12.0%)");
	type(&terminal, "m");
	await(&terminal, "PMC: [cycles] Samples: 20 ");
	type(&terminal, "p");
	await(&terminal, "PMC: [stalls]");
}

TEST(keys_choose_the_view)
{
	start_totals();
	type(&terminal, "I");
	await(&terminal, " 25.0 pie        leaf_a+0xc ");
	type(&terminal, "A");
	await(&terminal, " 60.0 pie        0x1354 ");
	type(&terminal, "n");
	await(&terminal,
	    "%SAMP CALLTREE\n"
	    " 60.0 main@pie walk leaf_a(60.0%) \n"
	    " 25.0 main@pie compute leaf_a(25.0%) \n"
	    " 10.0 main@pie compute leaf_b(10.0%) \n"
	    "  5.0 main@pie main parse(5.0%) \n");
	type(&terminal, "f");
	await(&terminal, " 60.0 . . leaf_a(60.0%) \n");
	resize(&terminal, 24, 22);
	await(&terminal, " 60.0 . . \n      leaf_a(60.0%) \n");
	type(&terminal, "\033");
	await(&terminal, "Key: \\x1b => the keys are");
}

TEST(a_path_is_whole_and_adds_up_its_functions)
{
	uint64_t pcs[20] = { LEAF_A };

	for (size_t i = 1; i < nitems(pcs); i++)
		pcs[i] = i + 1 < nitems(pcs) ? IN_WALK : IN_COMPUTE;
	start_totals();
	for (int i = 0; i < 30; i++)
		add(unsent,
		    RECORD(CALLCHAIN, .time = 9, .pid = 1,
			.flags = PMCLOG_SAMPLE_USER, .pcs = pcs + (i < 10),
			.depth = nitems(pcs) - (i < 10)));
	send_log();
	type(&terminal, "n");
	await(&terminal, "CALLTREE\n 60.0 compute@pie walk walk ");
	await(&terminal, "walk(20.0%) leaf_a(40.0%) \n");
}

TEST(a_new_log_may_lack_the_counter_that_is_shown)
{
	start_totals();
	type(&terminal, "pcd");
	await(&terminal, "PMC: [stalls] Samples: 0 ");
	add(unsent, RECORD(INITIALIZE, .cputype = SKYLAKE));
	add(unsent, RECORD(PMCALLOCATEDYN, .text = "misses"));
	send_log();
	await(&terminal, "PMC: [misses]");
}

TEST(colour_gives_way_to_bold)
{
	start_totals();
	assert_non_null(strstr(terminal.attributes, "[31m"));
	assert_non_null(strstr(terminal.attributes, "[33m"));
	assert_non_null(strstr(terminal.attributes, "[32m"));
	clean_up(NULL);
	start_totals_with("NO_COLOR=1");
	assert_string_equal(terminal.attributes, "[1m[m");
}

TEST(the_last_drawing_stays_when_the_log_ends)
{
	start_totals();
	type(&terminal, " cd");
	await(&terminal, "deltas\n");
	close(feed);
	feed = -1;
	await_end("Ended with status 0");
	assert_non_null(strstr(shown(&terminal), HEADING " 85.0 pie "));
	assert_non_null(strstr(shown(&terminal), "main\nCONVERSION"));
}

TEST(signals_leave_the_terminal_as_it_was)
{
	start_totals();
	type(&terminal, (char[]){ (char)found.c_cc[VSUSP], '\0' });
	await(&terminal, "Stopped");
	assert_as_found();
	kill(viewer, SIGCONT);
	await(&terminal, "Samples: 20 ");
	type(&terminal, (char[]){ (char)found.c_cc[VINTR], '\0' });
	await_end(" 25\nEnded with status 0");
	clean_up(NULL);
	start_totals();
	kill(viewer, SIGTERM);
	await_end("Ended with signal 15");
}

TEST(an_error_shows_once_the_screen_is_left)
{
	start_with("TERM=xterm");
	await(&terminal, "Waiting for samples");
	unsent->size = MAGIC_WINDOW + 16; /* less could be a banner */
	memset(unsent->bytes, 'x', unsent->size);
	send_log();
	await_end("not a hwpmc log (from pmcstat -O)\nEnded with status 65");
}

TEST(a_dumb_terminal_gets_lines_and_has_keys)
{
	start_with("TERM=dumb");
	send_log();
	await(&terminal,
	    "# \nPMC: [cycles] Samples: 0 (0.0%) , 0 unresolved\n\n---");
	assert_false(terminal.is_alternate);
	type(&terminal, "q");
	await_end("Ended with status 0");
}

#define LIVE(name) cmocka_unit_test_teardown(name, clean_up)

RUN_TESTS(LIVE(it_updates_in_place_and_quits_on_q),
    LIVE(it_follows_the_size_even_while_paused),
    LIVE(totals_go_on_through_a_pause_until_deltas_are_chosen),
    LIVE(keys_choose_the_counter), LIVE(keys_choose_the_view),
    LIVE(a_path_is_whole_and_adds_up_its_functions),
    LIVE(a_new_log_may_lack_the_counter_that_is_shown),
    LIVE(colour_gives_way_to_bold),
    LIVE(the_last_drawing_stays_when_the_log_ends),
    LIVE(signals_leave_the_terminal_as_it_was),
    LIVE(an_error_shows_once_the_screen_is_left),
    LIVE(a_dumb_terminal_gets_lines_and_has_keys))
