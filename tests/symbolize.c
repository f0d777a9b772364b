/*
 * symbolize FILE < ADDRESSES: the frames of each vaddr, with no log, for
 * comparing with llvm-symbolizer. Like that, it writes a symbol and a position
 * on a line each, innermost first, and then an empty line.
 *
 * symbolize -d < SYMBOLS: each demangled, for comparing with llvm-cxxfilt.
 */
#include <err.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "pmcimage.h"

static void
print_frame(const struct pmcimage_frame *frame)
{
	printf("%s\n%s:%" PRIu32 "\n",
	    frame->symbol == NULL ? "??" : frame->symbol,
	    frame->position.file == NULL ? "??" : frame->position.file,
	    frame->position.line);
}

static int
demangle_lines(void)
{
	char *line = NULL, *name;
	size_t room = 0;

	while (getline(&line, &room, stdin) > 0) {
		line[strcspn(line, "\n")] = '\0';
		if ((name = pmcimage_demangle(line, true)) == NULL)
			err(1, "%s", line);
		puts(name);
		free(name);
	}
	free(line);
	return (0);
}

int
main(int argc, char **argv)
{
	struct pmcimage_set *set;
	struct pmcimage_frame frames[PMCIMAGE_FRAMES_MAX];
	struct pmcimage *image;
	char line[64];

	if (argc != 2)
		errx(1, "usage: symbolize FILE < ADDRESSES");
	if (strcmp(argv[1], "-d") == 0)
		return (demangle_lines());
	if ((set = pmcimage_set_new()) == NULL ||
	    (image = pmcimage_open(set, argv[1])) == NULL)
		err(1, "%s", argv[1]);
	if (pmcimage_info_of(image)->status != PMCIMAGE_FOUND)
		errx(1, "%s: is no image", argv[1]);
	while (fgets(line, sizeof(line), stdin) != NULL) {
		int count = pmcimage_frames_at(image, strtoull(line, NULL, 16),
		    PMCIMAGE_INLINES | PMCIMAGE_LINES, frames);

		if (count < 0)
			err(1, "%s", argv[1]);
		if (count == 0)
			print_frame(&(struct pmcimage_frame){ NULL });
		while (count-- > 0)
			print_frame(&frames[count]);
		putchar('\n');
	}
	pmcimage_set_free(set);
	return (0);
}
