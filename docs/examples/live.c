/*
 * pmcstat -S instructions -O - | live [ROOT]: for each second of a log that
 * arrives on a pipe, the samples of each event and function.
 */
#include <err.h>
#include <math.h>
#include <pmcimage.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* One second's counts. A real daemon would use a hash table. */
static struct row {
	char key[512];
	unsigned long samples;
} * rows;
static size_t row_count;

static void
count(const struct pmcimage_sample *sample)
{
	struct row new = { .samples = 0 };
	size_t i = 0;

	snprintf(new.key, sizeof(new.key), "%s %s", sample->event->name,
	    pmcimage_stack_at(sample->stack, 0)->name);
	while (i < row_count && strcmp(rows[i].key, new.key) != 0)
		i++;
	if (i == row_count) {
		struct row *more = realloc(rows, ++row_count * sizeof(new));

		if (more == NULL)
			err(1, NULL);
		rows = more;
		rows[i] = new;
	}
	rows[i].samples++;
}

static void
show(long second)
{
	for (size_t i = 0; i < row_count; i++)
		printf("%ld %lu %s\n", second, rows[i].samples, rows[i].key);
	fflush(stdout);
	row_count = 0;
}

int
main(int argc, char **argv)
{
	struct pmcimage_set *set = pmcimage_set_new();
	struct pmcimage_samples *samples = NULL;
	const struct pmcimage_sample *sample;
	struct pmcimage_stream *stream;
	struct pmclog_error error;
	long second = 0;
	char text[256];

	if (set == NULL || (argc > 1 && pmcimage_set_add_root(set, argv[1])))
		err(1, "%s", argv[argc - 1]);
	if ((stream = pmcimage_stream_new(STDIN_FILENO, NULL, &error)) != NULL)
		samples = pmcimage_samples_of_stream(set, stream, NULL, &error);
	while (samples != NULL &&
	    (sample = pmcimage_samples_next(samples, &error)) != NULL) {
		if (isnan(sample->seconds))
			errx(1, "the log has no clock rate");
		if ((long)sample->seconds != second)
			show(second);
		second = (long)sample->seconds;
		count(sample);
	}
	show(second);
	if (error.fault != PMCLOG_FAULT_NONE)
		errx(1, "%s", pmclog_error_text(&error, text, sizeof(text)));
	return (0);
}
