/*
 * annotate < LOG > LOG: does to a story's log what pmclog-record does to
 *hwpmc's. Notes in the story stand for the running system, from where they lie
 *in the file:
 *
 *	test=event PMCID NAME FREQUENCY MODE	MODE is usr, os or both
 *	test=see PID ROOT JAIL PROGRAM NAME THREAD	the process is like this
 *	test=gone PID
 *	test=map PID START PATH		it would list this mapping
 *	test=lose COUNT			so many records were dropped
 *	test=round			all so far is annotated; the first ends
 *the start
 *
 * $DEPTH is that of -z, and $KERNEL_ID the build id of the running kernel.
 */
#include <err.h>
#include <stdio.h>

#include "libpmclog/support/array.h"
#include "tools/hwpmc/annotator.h"

#define WORDS_MAX 7
#define PIDS 32

static struct {
	bool is_alive;
	struct process_state state;
} processes[PIDS];

static struct listed_mapping {
	int32_t pid;
	uint64_t start;
	char path[LOG_WRITER_PATH_MAX];
} mappings[16];

static size_t mapping_count, event_count;

static bool
is_alive(int32_t pid)
{
	return (pid >= 0 && pid < PIDS && processes[pid].is_alive);
}

static bool
describe(int32_t pid, struct process_state *state)
{
	if (is_alive(pid))
		*state = processes[pid].state;
	return (is_alive(pid));
}

static void
list_mappings(int32_t pid, void (*take)(void *, const struct map_entry *),
    void *context)
{
	for (size_t i = 0; i < mapping_count; i++)
		if (mappings[i].pid == pid)
			take(context,
			    &(struct map_entry){ .start = mappings[i].start,
				.path = mappings[i].path });
}

static void
take(void *annotator, const struct queued_record *pending)
{
	annotator_write(annotator, pending);
}

#define SET_TEXT(member, text) snprintf(member, sizeof(member), "%s", text)

static void
see(int32_t pid, const char *const *words)
{
	struct process_state *state = &processes[pid % PIDS].state;
	struct stat program;

	processes[pid % PIDS].is_alive = true;
	*state = (struct process_state){ .has_root = true,
		.birth = 1,
		.program_inode = stat(words[2], &program) == 0 ?
		    program.st_ino :
		    0 };
	SET_TEXT(state->root, strcmp(words[0], "/") == 0 ? "" : words[0]);
	SET_TEXT(state->jail, words[1]);
	SET_TEXT(state->program, words[2]);
	SET_TEXT(state->name, words[3]);
	SET_TEXT(state->thread_name, words[4]);
}

static void
add_event(struct annotator *annotator, uint32_t pmcid, const char *const *words)
{
	struct annotated_event *event = &annotator->events[event_count];

	SET_TEXT(event->name, words[0]);
	event->frequency = strtoull(words[1], NULL, 0);
	event->drops_kernel = strcmp(words[2], "usr") == 0;
	event->drops_user = strcmp(words[2], "os") == 0;
	if (!annotator_add_counter(annotator, pmcid, event_count++))
		err(1, "event");
}

static void
end_round(struct annotator *annotator, struct record_queue *waiting,
    uint64_t time)
{
	struct process_table *table = &annotator->processes;

	record_queue_deliver(waiting, (struct pmclog_moment){ .time = time },
	    take, annotator);
	table->has_started = true;
	process_table_find_exits(table, table->round + 1);
	process_table_end_round(table, table->round + 1, time);
	process_table_note_jit_files(table, time, false);
}

static void
obey(struct annotator *annotator, struct record_queue *waiting,
    const struct pmclog_record *note)
{
	char text[PMCLOG_NOTE_MAX], *rest = text;
	const char *words[WORDS_MAX];
	int32_t number;

	SET_TEXT(text, note->text + strlen("test="));
	for (size_t i = 0; i < WORDS_MAX; i++)
		words[i] = rest == NULL ? "" : strsep(&rest, " ");
	number = (int32_t)strtoll(words[1], NULL, 0);
	if (strcmp(words[0], "event") == 0) {
		add_event(annotator, number, words + 2);
	} else if (strcmp(words[0], "see") == 0) {
		see(number, words + 2);
	} else if (strcmp(words[0], "gone") == 0) {
		processes[number % PIDS].is_alive = false;
	} else if (strcmp(words[0], "map") == 0 &&
	    mapping_count < nitems(mappings)) {
		mappings[mapping_count] = (struct listed_mapping){
			.pid = number,
			.start = strtoull(words[2], NULL, 0)
		};
		SET_TEXT(mappings[mapping_count].path, words[3]);
		mapping_count++;
	} else if (strcmp(words[0], "lose") == 0) {
		annotator->processes.loss = annotator->processes.round + 1;
		annotator_log_drops(annotator, note->time, number);
	} else if (strcmp(words[0], "round") == 0) {
		end_round(annotator, waiting, note->time);
	} else {
		errx(1, "unknown note: %s", note->text);
	}
}

int
main(void)
{
	static const struct inspector inspector = { .describe = describe,
		.list_mappings = list_mappings,
		.is_alive = is_alive };
	const char *depth = getenv("DEPTH"), *kernel = getenv("KERNEL_ID");
	struct log_writer writer = { .held.fd = OUTBUF_IN_MEMORY,
		.file.fd = STDOUT_FILENO };
	struct cache cache = { .helper = 0 };
	struct annotator annotator = { .architecture = "amd64",
		.release = "15.1-STORY",
		.tsc_freq = 24000000,
		.stats.depth = depth == NULL ? 127 : strtoul(depth, NULL, 0),
		.processes = { .writer = &writer,
		    .cache = &cache,
		    .inspector = &inspector,
		    .kernel_path = "",
		    .kernel_build_id = kernel == NULL ? "" : kernel,
		    .command = 1 } };
	struct record_queue waiting = { .all = NULL };
	void *stream = pmclog_open(STDIN_FILENO);
	const struct pmclog_record *record;
	uint64_t time = 0;

	if (stream == NULL || !elf_start())
		errx(1, "cannot start");
	while (pmclog_stream_next(stream, &record) == PMCLOG_OK) {
		time = MAX(time, record->time);
		if (record->type == PMCLOG_TYPE_USERDATA)
			obey(&annotator, &waiting, record);
		else if (!record_queue_add(&waiting, record,
			     is_alive(record->pid) ?
				 &processes[record->pid].state :
				 NULL))
			err(1, "record");
	}
	end_round(&annotator, &waiting, time);
	LOG_WRITE(&writer, CLOSELOG, time, 0);
	log_writer_flush(&writer);
	pmclog_close(stream);
	record_queue_release(&waiting);
	annotator_release(&annotator);
	return (log_writer_close(&writer, true));
}
