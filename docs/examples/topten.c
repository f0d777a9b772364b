/* topten LOG [ROOT]: the ten hottest functions of a log's first event. */
#include <err.h>
#include <pmcimage.h>
#include <stdio.h>

static const char *
leaf_of(const struct pmcimage_timeline *timeline, const struct pmclog_record *r)
{
	struct pmcimage_view view = pmcimage_view_of(timeline, r);
	struct pmcimage_symbol symbol = { .name = "[unknown]" };
	struct pmcimage_place leaf = { .image = NULL };

	if (r->depth > 0)
		leaf = pmcimage_locate(view, r->pcs[0]);
	if (leaf.image != NULL)
		pmcimage_symbol_at(leaf.image, leaf.vaddr, &symbol);
	return (symbol.name);
}

int
main(int argc, char **argv)
{
	const struct pmclog_record *record;
	struct pmclog_error error;
	char text[256];

	if (argc < 2)
		errx(1, "usage: topten LOG [ROOT]");
	struct pmclog_file *log = pmclog_file_open(argv[1], &error);
	if (log == NULL)
		errx(1, "%s", pmclog_error_text(&error, text, sizeof(text)));
	struct pmcimage_set *set = pmcimage_set_new();
	if (set == NULL || (argc > 2 && pmcimage_set_add_root(set, argv[2])))
		err(1, "%s", argv[argc - 1]);

	struct pmcimage_timeline *timeline = pmcimage_timeline_new(set, log);
	struct pmclog_reader *reader = pmclog_reader_new(log);
	/* NOLINTNEXTLINE(cert-env33-c): the command is a constant */
	FILE *ranking = popen("sort | uniq -c | sort -rn | sed -n 1,10p", "w");
	if (timeline == NULL || reader == NULL || ranking == NULL)
		err(1, "%s", argv[1]);

	while ((record = pmclog_reader_next(reader)) != NULL) {
		if (pmclog_is_sample(record) &&
		    record->counter->event->index == 0)
			fprintf(ranking, "%s\n", leaf_of(timeline, record));
	}
	return (pclose(ranking) != 0 || pmclog_reader_error(reader) != NULL);
}
