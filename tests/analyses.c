/*
 * analyses profile|top|samples|stream LOG ROOT [NAME=VALUE]...: prints what
 * libpmcimage's analyses give. It uses only the public header. A NAME is a
 * member of the options, and a list has one item.
 */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <pmcimage.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sysexits.h>

static struct pmcimage_options options = { .size = sizeof(options) };
static struct pmcimage_stream_options stream_options = {
	.size = sizeof(stream_options)
};
static struct pmclog_error error;

#define IS(name) (strncmp(setting, name "=", sizeof(name)) == 0)
#define LIST(member)                        \
	if (IS(#member)) {                  \
		static const char *list[2]; \
		list[0] = value;            \
		options.member = list;      \
	}
#define ID(member, type)                    \
	if (IS(#member)) {                  \
		static type id;             \
		id = (type)number;          \
		options.member##s = &id;    \
		options.member##_count = 1; \
	}
#define NUMBER(structure, member) \
	if (IS(#member))          \
		(structure).member = (__typeof__((structure).member))number;

static void
set_option(const char *setting)
{
	const char *value = setting + strcspn(setting, "=") + 1;
	double number = strtod(value, NULL);

	/* clang-format off */
	LIST(events) LIST(processes) LIST(threads) LIST(jails)
	ID(pid, int32_t) ID(tid, int32_t) ID(cpu, uint32_t)
	NUMBER(options, from) NUMBER(options, to) NUMBER(options, step)
	NUMBER(options, flags) NUMBER(options, depth) NUMBER(options, jobs)
	NUMBER(stream_options, memory) NUMBER(stream_options, delay)
	NUMBER(stream_options, tsc_freq)
	/* clang-format on */
}

static void
show_frames(const struct pmcimage_stack *stack)
{
	for (size_t i = stack->depth; i-- > 0;) {
		const struct pmcimage_stack_frame *frame =
		    pmcimage_stack_at(stack, i);

		printf("%s", frame->name);
		if (frame->line != 0)
			printf("@%s:%" PRIu32 "%s",
			    strrchr(frame->file, '/') + 1, frame->line,
			    frame->is_inlined ? "i" : "");
		printf("%s", i > 0 ? ";" : "");
	}
}

static void
show_labels(const struct pmcimage_labels *labels)
{
	printf("%.3f|%s|%s|%s|%s|%" PRId32 "|%" PRId32 "|%" PRIu32 "|%s ",
	    labels->seconds, labels->program, labels->process, labels->thread,
	    labels->jail, labels->pid, labels->tid, labels->cpu,
	    labels->is_user ? "user" : "");
}

static void
show_profile(const struct pmcimage_profile *profile)
{
	const struct pmcimage_totals *totals = pmcimage_profile_totals(profile);
	const struct pmcimage_unnamed *unnamed;
	const struct pmcimage_stack *stack;

	for (size_t i = 0; (stack = pmcimage_profile_stack(profile, i)) != NULL;
	     i++) {
		if (options.flags >= PMCIMAGE_BY_PROCESS || options.step > 0)
			show_labels(stack->labels);
		show_frames(stack);
		printf(" %" PRIu64 "\n", pmcimage_stack_weight(stack));
	}
	fprintf(stderr,
	    "%s: %" PRIu64 " samples, %" PRIu64 " named, %" PRIu64
	    " unselected, %" PRIu64 " of others, weight %" PRIu64 "\n",
	    totals->event, totals->samples, totals->named, totals->unselected,
	    totals->other_events, totals->weight);
	for (size_t i = 0;
	     (unnamed = pmcimage_profile_unnamed(profile, i)) != NULL; i++)
		fprintf(stderr, "%" PRIu64 "+%" PRIu64 " cause %d: %s %s\n",
		    unnamed->samples, unnamed->callers, unnamed->cause,
		    unnamed->image != NULL ? unnamed->image->path : "-",
		    unnamed->reason);
}

static void
show_top(const struct pmcimage_profile *profile)
{
	const struct pmcimage_stack_frame *frame;
	uint64_t self, total;

	for (size_t i = 0;
	     (frame = pmcimage_profile_top(profile, i, &self, &total)) != NULL;
	     i++)
		printf("%" PRIu64 " %" PRIu64 " %s\n", self, total,
		    pmcimage_frame_name(pmcimage_profile_frame(profile,
			frame->index)));
}

static void
show_samples(struct pmcimage_samples *samples)
{
	const struct pmcimage_sample *s;

	while (samples != NULL &&
	    (s = pmcimage_samples_next(samples, &error)) != NULL) {
		printf("%s ", s->event->name);
		show_labels(&(struct pmcimage_labels){ .seconds = s->seconds,
		    .program = s->program,
		    .process = s->process,
		    .thread = s->thread,
		    .jail = s->jail,
		    .pid = s->pid,
		    .tid = s->tid,
		    .cpu = s->cpu,
		    .is_user = s->is_user });
		show_frames(s->stack);
		printf("\n");
		if (stream_options.delay > 0)
			fflush(stdout);
	}
	pmcimage_samples_free(samples);
}

static void
read_stream(struct pmcimage_set *set, const char *path)
{
	struct pmcimage_stream *stream = pmcimage_stream_new(open(path,
								 O_RDONLY),
	    &stream_options, &error);
	const struct pmcimage_stream_totals *totals;

	if (stream == NULL)
		return;
	show_samples(pmcimage_samples_of_stream(set, stream, &options, &error));
	totals = pmcimage_stream_totals_of(stream);
	fprintf(stderr,
	    "%" PRIu64 " parts, %" PRIu64 " samples, %" PRIu64 " late, %" PRIu64
	    " lost, %" PRIu64 " dropped, %" PRIu64 " flaws\n",
	    totals->parts, totals->samples, totals->late, totals->lost,
	    totals->dropped, totals->flaws);
	pmcimage_stream_free(stream);
}

/* A profile is shown after its log is closed. */
static void
read_file(struct pmcimage_set *set, const char *path, const char *action)
{
	struct pmclog_file *log = pmclog_file_open(path, &error);
	struct pmcimage_profile *profile = NULL;

	if (log != NULL && strcmp(action, "samples") == 0)
		show_samples(pmcimage_samples_new(set, log, &options, &error));
	else if (log != NULL)
		profile = pmcimage_profile_new(set, log, &options, &error);
	pmclog_file_close(log);
	if (profile != NULL)
		(strcmp(action, "top") == 0 ? show_top : show_profile)(profile);
	pmcimage_profile_free(profile);
}

int
main(int argc, char **argv)
{
	struct pmcimage_set *set;
	char text[256];

	if (argc < 4)
		return (EX_USAGE);
	for (int i = 4; i < argc; i++)
		set_option(argv[i]);
	if ((set = pmcimage_set_new()) == NULL ||
	    pmcimage_set_add_root(set, argv[3]) != 0)
		error = (struct pmclog_error){ .errnum = errno,
			.fault = errno == ENOMEM ? PMCLOG_FAULT_MEMORY :
						   PMCLOG_FAULT_OPEN };
	else if (strcmp(argv[1], "stream") == 0)
		read_stream(set, argv[2]);
	else
		read_file(set, argv[2], argv[1]);
	pmcimage_set_free(set);
	if (error.fault == PMCLOG_FAULT_NONE)
		return (EX_OK);
	fprintf(stderr, "%s\n", pmclog_error_text(&error, text, sizeof(text)));
	return (error.fault == PMCLOG_FAULT_MEMORY ? EX_OSERR : EX_DATAERR);
}
