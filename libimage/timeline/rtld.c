/* SPDX-License-Identifier: BSD-2-Clause */
/* Tells the rtld by its program, as the kernel does. */
#include <stdio.h>
#include <string.h>

#include "libpmclog/support/path.h"

#include "rtld.h"

#define RTLD "/libexec/ld-elf.so.1"
#define RTLD32 "/libexec/ld-elf32.so.1"

/*
 * Without the program it is FreeBSD's own, unless the
 * program is another system's or the addresses show that it had none.
 */
const char *
rtld_path(const struct pmclog_record *exec, const struct elf_layout *program)
{
	uint64_t address = exec->baseaddr | exec->entryaddr;
	const char *path = RTLD;
	bool is_narrow = address <= UINT32_MAX;

	if (exec->format.abi >= 10 &&
	    (exec->baseaddr == 0 || exec->baseaddr == exec->dynaddr))
		return (NULL);
	if (program != NULL) {
		path = program->interpreter;
		is_narrow = program->word_size == 4;
	} else if (strncmp(exec->text, "/compat/", strlen("/compat/")) == 0 ||
	    (exec->format.abi < 10 && address < PROGRAM_REACH)) {
		return (NULL);
	}
	if (path != NULL && is_narrow && exec->format.word_size == 8 &&
	    strcmp(path, RTLD) == 0)
		return (RTLD32);
	return (path);
}

/* It is the tree that has the program, or else the usual one. */
bool
rtld_emulation_tree(char tree[PATH_MAX], const char *program, const char *rtld)
{
	const char *rest = path_under(program, "/compat");

	if (strncmp(path_name(rtld), "ld-", strlen("ld-")) != 0 ||
	    strncmp(path_name(rtld), "ld-elf", strlen("ld-elf")) == 0 ||
	    path_under(rtld, "/compat") != NULL)
		return (false);
	if (rest == NULL)
		rest = "/linux";
	snprintf(tree, PATH_MAX, "/compat/%.*s", (int)strcspn(rest + 1, "/"),
	    rest + 1);
	return (true);
}
