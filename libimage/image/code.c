/* Describes an image's code as a whole. */
#include <errno.h>

#include "image.h"
#include "libimage/elf/elffile.h"

static struct pmcimage_code
code_of(const struct elf_file *file, const struct elf_layout *layout)
{
	struct pmcimage_code code = { file->code[0].vaddr, 0,
		file->header.e_machine, file->word_size, file->big_endian,
		file->header.e_type == ET_REL, file->code_count,
		file->code[0].offset, layout->lowest };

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
