/* Any lines as symbols: they are demangled, and shortened to several widths. */
#include <string.h>

#include "libimage/symtab/demangle.h"
#include "tools/formats/shorten.h"

#include "fuzz.h"

#define NAMES_MAX 8

static void
check_widths(const struct short_names *names, const struct frame *frame)
{
	struct outbuf out = { .fd = OUTBUF_IN_MEMORY };

	for (size_t columns = 1; columns < 100; columns += 1 + columns / 2)
		REQUIRE(short_names_put(&out, DIALECT_XML, names, frame,
			    (struct name_room){ .wanted = columns,
				.most = columns }) <= columns);
	short_names_put_parts(&out, names, frame);
	REQUIRE(out.error == 0);
	free(out.bytes);
}

int
LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	static const struct pmcimage_info image;
	char *text = strndup((const char *)bytes, size), *rest = text, *line;
	struct frame all[NAMES_MAX];
	struct frames frames = { .all = all };
	struct short_names names;

	REQUIRE(text != NULL);
	while (frames.count < NAMES_MAX &&
	    (line = strsep(&rest, "\n")) != NULL) {
		char *name = function_name_of(line);

		REQUIRE(name != NULL);
		free(name);
		all[frames.count++] = (struct frame){ .name = line,
			.image = &image,
			.named = true };
	}
	REQUIRE(short_names_build(&names, &frames, true));
	for (size_t i = 0; i < frames.count; i++)
		check_widths(&names, &all[i]);
	short_names_release(&names);
	free(text);
	return (0);
}
