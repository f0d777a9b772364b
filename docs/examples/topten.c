/* topten LOG [ROOT]: the ten hottest functions of a log's main event. */
#include <err.h>
#include <pmcimage.h>
#include <stdio.h>

int
main(int argc, char **argv)
{
	struct pmcimage_set *set = pmcimage_set_new();
	const struct pmcimage_stack_frame *f;
	struct pmcimage_profile *p;
	struct pmclog_error error;
	struct pmclog_file *log;
	char text[256];
	uint64_t self;

	if (argc < 2)
		errx(1, "usage: topten LOG [ROOT]");
	if (set == NULL || (argc > 2 && pmcimage_set_add_root(set, argv[2])))
		err(1, "%s", argv[argc - 1]);
	if ((log = pmclog_file_open(argv[1], &error)) == NULL ||
	    (p = pmcimage_profile_new(set, log, NULL, &error)) == NULL)
		errx(1, "%s", pmclog_error_text(&error, text, sizeof(text)));
	for (size_t i = 0; i < 10; i++)
		if ((f = pmcimage_profile_top(p, i, &self, NULL)) && self > 0)
			printf("%8ju %s\n", (uintmax_t)self, f->name);
	return (0);
}
