/* Describes an image's code as a whole. */
#include <errno.h>

#include "image.h"
#include "libimage/elf/elffile.h"

static struct pmcimage_code
code_of(const struct elf_file *file, const struct elf_layout *layout)
{
	struct pmcimage_code code = { .start = file->code[0].vaddr,
		.end = 0,
		.machine = file->header.e_machine,
		.word_size = file->word_size,
		.big_endian = file->big_endian,
		.is_relocatable = file->header.e_type == ET_REL,
		.sections = file->code_count,
		.offset = file->code[0].offset,
		.lowest = layout->lowest };

	for (size_t i = 0; i < file->code_count; i++)
		if (file->code[i].vaddr + file->code[i].size > code.end)
			code.end = file->code[i].vaddr + file->code[i].size;
	return (code);
}

int
pmcimage_code_of(struct pmcimage *image, struct pmcimage_code *code)
{
	struct elf_file file;
	int error, has_code;

	if (!image_is_found(image) || image->info.kind == PMCIMAGE_JIT)
		return (0);
	error = elf_file_open(&file, &image->blob);
	if ((has_code = error == 0 && file.code_count > 0))
		*code = code_of(&file, &image->layout);
	elf_file_close(&file);
	if (error != ENOMEM)
		return (has_code);
	errno = ENOMEM;
	return (-1);
}
