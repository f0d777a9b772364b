/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The list has no sizes, so a function reaches to the next symbol. Vaddrs count
 * from the start of the kernel's or a module's text, and so outlast a boot.
 */
#include <sys/auxv.h>

#include <link.h>
#include <unistd.h>

#include "libimage/elf/elflayout.h"
#include "libimage/elf/elfsources.h"
#include "libpmclog/support/array.h"
#include "tools/record/tasks.h"

#include "kernel_symbols.h"

#define UPPER_HALF ((uint64_t)1 << 63)

/* Longer names would not fit in a note. */
#define NAME_MAX_NOTED 512

struct kernel_symbol {
	uint64_t start, end;
	uint64_t base; /* of its module */
	const char *name;
	const char *module; /* in brackets, or NULL */
	bool is_code, is_global, is_noted;
};

/*
 * The linker's marks, such as __sched_text_start, share a function's address.
 */
static size_t
rank_of(const struct kernel_symbol *symbol)
{
	const char *name = symbol->name;

	if (!symbol->is_code ||
	    (name[0] == '_' && strstr(name, "text") != NULL &&
		strstr(name, "context") == NULL))
		return (SIZE_MAX - symbol->is_code);
	return (2 * strspn(name, "_") + !symbol->is_global);
}

static int
by_address(const void *left, const void *right)
{
	const struct kernel_symbol *a = left, *b = right;

	if (a->start != b->start)
		return (COMPARE(a->start, b->start));
	if (rank_of(a) != rank_of(b))
		return (COMPARE(rank_of(a), rank_of(b)));
	return (strcmp(a->name, b->name));
}

/* Returns false if out of memory. A module's symbols come together. */
static bool
take_line(struct kallsyms *list, char *line)
{
	struct kernel_symbol symbol = { .start = strtoull(line, &line, 16) };
	const char *last = list->count == 0 ? NULL :
					      list->all[list->count - 1].module;
	char *name = line + MIN(strlen(line), strlen(" T ")), *module = name;

	if (symbol.start == 0 || *name == '\0')
		return (true);
	name[strcspn(name, "\n")] = '\0';
	strsep(&module, "\t");
	if (module == NULL && strcmp(name, "_stext") == 0)
		list->text_start = symbol.start;
	if (module == NULL && strcmp(name, "_etext") == 0)
		list->text_end = symbol.start;
	symbol.is_code = strchr("TtWw", line[1]) != NULL;
	symbol.is_global = line[1] == 'T';
	symbol.name = pool_keep(&list->strings, strndup(name, NAME_MAX_NOTED));
	if (module != NULL)
		symbol.module = last != NULL && strcmp(last, module) == 0 ?
		    last :
		    pool_keep(&list->strings, strdup(module));
	return (symbol.name != NULL &&
	    (module == NULL || symbol.module != NULL) &&
	    ARRAY_ADD(list->all, list->count, &symbol));
}

static void
find_bases(struct kallsyms *list)
{
	for (size_t first = 0, end; first < list->count; first = end) {
		uint64_t base = UINT64_MAX;

		for (end = first; end < list->count &&
		     list->all[end].module == list->all[first].module;
		     end++)
			if (list->all[end].is_code)
				base = MIN(base, list->all[end].start);
		for (size_t i = first; i < end; i++)
			list->all[i].base = list->all[i].module == NULL ?
			    list->text_start :
			    base;
	}
}

/*
 * Code that is loaded later must get no neighbour's name. BPF programs and
 * trampolines come and go within a page, so they have none.
 */
static uint64_t
end_of(const struct kallsyms *list, const struct kernel_symbol *symbol,
    const struct kernel_symbol *next)
{
	uint64_t page_end = (symbol->start | (getpagesize() - 1)) + 1;

	if (!symbol->is_code)
		return (symbol->start);
	if (symbol->module == NULL)
		return (symbol->start >= list->text_start &&
			    symbol->start < list->text_end && next != NULL ?
			next->start :
			symbol->start);
	if (strcmp(symbol->module, "[bpf]") == 0 ||
	    strncmp(symbol->module, "[__builtin__", strlen("[__builtin__")) ==
		0)
		return (symbol->start);
	if (next != NULL && next->is_code && next->module == symbol->module)
		return (next->start);
	return (next == NULL ? page_end : MIN(page_end, next->start));
}

static void
finish(struct kallsyms *list)
{
	struct kernel_symbol *all = list->all;
	size_t count = 1;

	if (list->count == 0)
		return;
	find_bases(list);
	qsort(all, list->count, sizeof(*all), by_address);
	for (size_t i = 1; i < list->count; i++)
		if (all[i].start != all[count - 1].start)
			all[count++] = all[i];
	list->count = count;
	for (size_t i = 0; i < count; i++)
		all[i].end = end_of(list, &all[i],
		    i + 1 < count ? &all[i + 1] : NULL);
}

static void
note_mapping(struct log_writer *writer, uint64_t time, uint64_t start,
    uint64_t end, uint64_t base, const char *image)
{
	log_writer_note(writer, time,
	    &(struct pmclog_note){ .kind = PMCLOG_NOTE_MAPPING,
		.pid = PMCLOG_KERNEL_PID,
		.start = start,
		.end = end,
		.offset = start - base,
		.text = image });
}

bool
kallsyms_read(struct kallsyms *list, FILE *file)
{
	char *line = NULL;
	size_t room = 0;
	bool ok = true;

	while (ok && file != NULL && getline(&line, &room, file) > 0)
		ok = take_line(list, line);
	free(line);
	finish(list);
	return (ok);
}

void
kallsyms_start(const struct kallsyms *list, struct log_writer *writer,
    uint64_t time)
{
	note_mapping(writer, time, UPPER_HALF, UINT64_MAX, 0, NOTE_KERNEL);
	if (list->text_start < list->text_end)
		note_mapping(writer, time, list->text_start, list->text_end,
		    list->text_start, NOTE_KERNEL);
}

void
kallsyms_note(struct kallsyms *list, struct log_writer *writer, uint64_t time,
    uint64_t pc)
{
	struct kernel_symbol *symbol;
	struct pmclog_note note;
	size_t at;

	BISECT(at, 0, list->count, list->all[at].start <= pc);
	if (at == 0 || (symbol = &list->all[at - 1])->is_noted ||
	    pc >= symbol->end)
		return;
	symbol->is_noted = true;
	note = (struct pmclog_note){ .kind = PMCLOG_NOTE_SYMBOL,
		.start = symbol->start - symbol->base,
		.end = symbol->end - symbol->base,
		.text = symbol->name };
	snprintf(note.word, sizeof(note.word), "%s",
	    symbol->module != NULL ? symbol->module : NOTE_KERNEL);
	if (symbol->module != NULL)
		note_mapping(writer, time, symbol->start, symbol->end,
		    symbol->base, note.word);
	log_writer_note(writer, time, &note);
}

void
kallsyms_release(struct kallsyms *list)
{
	pool_release(&list->strings);
	free(list->all);
}

/*
 * Every process of one word size has the same, so the recorder reads its own.
 * It ends with its section headers.
 */
bool
vdso_open(struct elf_file *file)
{
	/* NOLINTNEXTLINE(performance-no-int-to-ptr) */
	const ElfW(Ehdr) *header = (const void *)getauxval(AT_SYSINFO_EHDR);
	size_t size = header == NULL ?
	    0 :
	    header->e_shoff + (size_t)header->e_shnum * header->e_shentsize;
	char *copy = size == 0 ? NULL : malloc(size);

	*file = (struct elf_file){ .bytes.fd = -1 };
	return (copy != NULL &&
	    elf_file_open_memory(file, memcpy(copy, header, size), size) == 0);
}

/* It is linked at 0. */
void
vdso_note(struct log_writer *writer, uint64_t time)
{
	struct symbols symbols = { 0 };
	struct spans functions = { 0 };
	struct elf_file file;
	bool ok = vdso_open(&file) && elf_read_symbols(&file, &symbols) &&
	    symbols_finish(&symbols, &functions);

	for (size_t i = 0; ok && i < symbols.count; i++) {
		const struct symbol *symbol = &symbols.all[i];

		if (symbols_find(&symbols, symbol->start) == symbol)
			log_writer_note(writer, time,
			    &(struct pmclog_note){ .kind = PMCLOG_NOTE_SYMBOL,
				.start = symbol->start,
				.end = symbol->start + symbol->size,
				.word = VDSO,
				.text = symbol->name });
	}
	symbols_release(&symbols);
	elf_file_close(&file);
}
