/* Runs GNU's or LLVM's objdump on an excerpt, and reads what both write. */
#include <ctype.h>
#include <errno.h>
#include <unistd.h>

#include "libpmclog/support/array.h"

#include "disassembly.h"
#include "tools/formats/program.h"

static enum program_result
run(const char *objdump, const char *path, struct outbuf *output,
    struct outbuf *why)
{
	return (program_run((const char *[]){ objdump, "-d", "-z",
				"--no-show-raw-insn", path, NULL },
	    NULL, output, why));
}

/* GNU's often knows only its own architecture, and LLVM's knows all. */
static enum program_result
run_any(const char *path, struct outbuf *output, struct outbuf *why)
{
	const char *chosen = getenv("OBJDUMP");
	enum program_result result;
	size_t size = why->size;

	if (chosen != NULL && chosen[0] != '\0')
		return (run(chosen, path, output, why));
	result = run("objdump", path, output, why);
	if (result == PROGRAM_SUCCEEDED || result == PROGRAM_NO_SCRATCH)
		return (result);
	outbuf_puts(why, "; ");
	result = run("llvm-objdump", path, output, why);
	if (result == PROGRAM_SUCCEEDED)
		why->size = size;
	else if (result == PROGRAM_NOT_FOUND)
		outbuf_puts(why,
		    "; install LLVM, or set OBJDUMP to one that knows this architecture");
	return (result);
}

/* Joins the words with single blanks, and drops a label in the excerpt. */
static char *
tidy(char *words)
{
	char *end = words, *label;

	for (const char *at = words; *at != '\0'; at++)
		if (!isspace((unsigned char)*at))
			*end++ = *at;
		else if (end > words && end[-1] != ' ')
			*end++ = ' ';
	*(end > words && end[-1] == ' ' ? end - 1 : end) = '\0';
	if ((label = strstr(words, " <.text")) != NULL ||
	    (label = strstr(words, " <$")) != NULL)
		*label = '\0';
	return (words);
}

/*
 * Every branch starts with one of these letters. Data may look like an address.
 */
static const char *
target_of(const char *words, struct pmcimage *image)
{
	const char *operand = strrchr(words, ' ');
	struct pmcimage_symbol symbol;
	uint64_t vaddr;
	char *end;

	if (operand == NULL || strchr("bcj", words[0]) == NULL ||
	    operand != strchr(words, ' '))
		return (NULL);
	vaddr = strtoull(operand + 1, &end, 16);
	if (*end != '\0' || pmcimage_symbol_at(image, vaddr, &symbol) <= 0 ||
	    symbol.start != vaddr)
		return (NULL);
	return (symbol.name);
}

/* A module's calls are not linked yet, so their targets are false. */
static bool
parse(struct disassembly *disassembly, struct pmcimage *image)
{
	struct pmcimage_code code;
	bool is_linked = pmcimage_code_of(image, &code) > 0 &&
	    !code.is_relocatable;
	char *rest, *line;

	outbuf_string(&disassembly->output);
	if (disassembly->output.error != 0)
		return (false);
	for (rest = disassembly->output.bytes;
	     (line = strsep(&rest, "\n")) != NULL;) {
		struct instruction next = { .vaddr = strtoull(line, &line,
						16) };
		size_t count = disassembly->count;

		if (line[0] != ':' || !isspace((unsigned char)line[1]) ||
		    (count > 0 &&
			next.vaddr <= disassembly->all[count - 1].vaddr))
			continue;
		next.words = tidy(line + 1);
		next.target = is_linked ? target_of(next.words, image) : NULL;
		if (!ARRAY_ADD(disassembly->all, disassembly->count, &next))
			return (false);
	}
	return (true);
}

bool
disassemble(struct disassembly *disassembly, struct pmcimage *image,
    uint64_t start, uint64_t end, struct outbuf *why)
{
	enum program_result result = PROGRAM_SUCCEEDED;
	char path[PATH_MAX];
	int fd, written;

	*disassembly = (struct disassembly){ .output = {
						 .fd = OUTBUF_IN_MEMORY } };
	if (image == NULL || end - start > DISASSEMBLY_MAX)
		return (true);
	if ((fd = temporary_open(path, why)) < 0) {
		disassembly->lacks_scratch = true;
		return (false);
	}
	if ((written = pmcimage_write_excerpt(image, start, end, fd)) < 0) {
		temporary_explain(why, errno);
		result = PROGRAM_NO_SCRATCH;
	}
	close(fd);
	if (written > 0)
		result = run_any(path, &disassembly->output, why);
	unlink(path);
	disassembly->lacks_scratch = result == PROGRAM_NO_SCRATCH;
	if (result != PROGRAM_SUCCEEDED)
		return (false);
	if (written == 0 || parse(disassembly, image))
		return (true);
	outbuf_puts(why, strerror(ENOMEM));
	return (false);
}

void
disassembly_release(struct disassembly *disassembly)
{
	free(disassembly->all);
	free(disassembly->output.bytes);
}
