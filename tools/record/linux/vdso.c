/*
 * Every process of one word size has the same, so the recorder reads its own.
 */
#include <sys/auxv.h>
#include <sys/mman.h>

#include <link.h>
#include <unistd.h>

#include "libimage/elf/elflayout.h"
#include "libimage/elf/elfsources.h"
#include "libpmclog/support/io.h"
#include "tools/record/mappings.h"

#include "vdso.h"

static void
note_symbols(struct log_writer *writer, uint64_t time, const struct blob *blob)
{
	struct symbols symbols = { 0 };
	struct spans functions = { 0 };
	struct elf_file file;
	bool ok = elf_file_open(&file, blob) == 0 &&
	    elf_read_symbols(&file, &symbols) &&
	    symbols_finish(&symbols, &functions);

	for (size_t i = 0; ok && i < symbols.count; i++) {
		const struct symbol *symbol = &symbols.all[i];

		if (symbols_find(&symbols, symbol->start) == symbol)
			log_writer_note(writer, time,
			    &(struct note){ .kind = NOTE_SYMBOL,
				.start = symbol->start,
				.end = symbol->start + symbol->size,
				.word = VDSO,
				.text = symbol->name });
	}
	symbols_release(&symbols);
	elf_file_close(&file);
}

/* It is linked at 0, and ends with its section headers. */
void
vdso_note(struct log_writer *writer, uint64_t time)
{
	/* NOLINTNEXTLINE(performance-no-int-to-ptr) */
	const ElfW(Ehdr) *header = (const void *)getauxval(AT_SYSINFO_EHDR);
	struct blob blob = { .name = VDSO, .is_member = true };

	if (header == NULL ||
	    (blob.bytes.fd = memfd_create("vdso", MFD_CLOEXEC)) < 0)
		return;
	blob.bytes.size = header->e_shoff +
	    (size_t)header->e_shnum * header->e_shentsize;
	if (io_write_all(blob.bytes.fd, header, blob.bytes.size) == 0)
		note_symbols(writer, time, &blob);
	close(blob.bytes.fd);
}
