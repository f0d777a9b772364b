/* topten LOG [ROOT]: the ten hottest functions of a log's first event. */
#include <err.h>
#include <pmcimage.h>
#include <stdio.h>

static const char *names[1 << 20];
static size_t samples[1 << 20], rows;

int
main(int argc, char **argv)
{
	struct pmclog_error e;
	if (argc < 2)
		errx(1, "usage: topten LOG [ROOT]");
	struct pmclog_file *log = pmclog_file_open(argv[1], &e);
	struct pmcimage_set *set = pmcimage_set_new();
	if (log == NULL)
		errx(1, "%s", pmclog_error_text(&e, (char[256]){ 0 }, 256));
	if (set == NULL || (argc > 2 && pmcimage_set_add_root(set, argv[2])))
		err(1, "%s", argv[argc - 1]);
	struct pmcimage_timeline *timeline = pmcimage_timeline_new(set, log);
	struct pmclog_reader *reader = pmclog_reader_new(log);
	if (timeline == NULL || reader == NULL)
		err(1, "%s", argv[1]);

	for (const struct pmclog_record *r; (r = pmclog_reader_next(reader));) {
		if (r->depth == 0 || r->counter->event->index != 0)
			continue;
		struct pmcimage_view view = pmcimage_view_of(timeline, r);
		struct pmcimage_place at = pmcimage_locate(view, r->pcs[0]);
		struct pmcimage_symbol symbol = { .name = "[unknown]" };
		size_t i = 0;
		if (at.image != NULL)
			pmcimage_symbol_at(at.image, at.vaddr, &symbol);
		while (i < rows && names[i] != symbol.name)
			i++;
		if (i == rows && ++rows > sizeof(names) / sizeof(names[0]))
			errx(1, "too many functions");
		names[i] = symbol.name, samples[i]++;
	}
	for (size_t n = 0, top = 0; n < 10 && n < rows; n++) {
		for (size_t i = 0; i < rows; i++)
			top = samples[i] > samples[top] ? i : top;
		printf("%10zu  %s\n", samples[top], names[top]);
		samples[top] = 0;
	}
	return (pmclog_reader_error(reader) != NULL);
}
