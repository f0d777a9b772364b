/* Loads a JIT compiler's file, and keeps its functions. */
#include <errno.h>
#include <unistd.h>

#include "libpmclog/support/array.h"
#include "libpmclog/support/io.h"

#include "jitcode.h"

/* docs/limits.md states it. */
#define FILE_SIZE_MAX ((uint64_t)2 << 30)

bool
jit_add_load(struct jit_code *code, struct jit_load load)
{
	return (ARRAY_ADD(code->loads, code->count, &load));
}

bool
jit_add_function(const struct jit_reading *reading, struct jit_load load,
    const char *name)
{
	struct symbol symbol = { .name = pool_keep(&reading->symbols->strings,
				     strdup(name)),
		.start = reading->code->next_vaddr,
		.size = load.size };

	load.vaddr = symbol.start;
	reading->code->next_vaddr += load.size;
	return (symbol.name != NULL && symbols_add(reading->symbols, symbol) &&
	    jit_add_load(reading->code, load));
}

static char *
load_file(struct blob *blob)
{
	struct pmclog_bytes bytes;
	char *text = NULL;
	int error = blob_open_growing(blob, &bytes);

	if (error == 0) {
		if (bytes.size > FILE_SIZE_MAX)
			error = EFBIG;
		else if ((text = io_load(bytes)) == NULL)
			error = errno;
		close(bytes.fd);
	}
	errno = error;
	return (text);
}

bool
jit_code_read(struct jit_code *code, struct pmcimage *image,
    struct symbols *symbols)
{
	struct jit_reading reading = { .code = code,
		.image = image,
		.symbols = symbols };
	struct blob *blob = &image->blob;
	char *text;
	bool ok;

	if (blob->name == NULL)
		return (true);
	if ((text = load_file(blob)) == NULL)
		return (errno != ENOMEM &&
		    image_add_flaw(image, PMCIMAGE_FLAW_UNREADABLE, blob->name,
			errno));
	if (strstr(image->info.name, ".dump") != NULL)
		ok = jit_read_dump(&reading,
		    cursor_on(text, blob->bytes.size, false));
	else
		ok = jit_read_map(&reading, text, blob->bytes.size);
	free(text);
	return (ok);
}

void
jit_code_release(struct jit_code *code)
{
	free(code->loads);
}
