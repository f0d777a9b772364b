/* A library that the memory map no longer shows when the recorder reads it. */
#include "unit.h"

#ifdef __linux__
#include <sys/mman.h>

#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

#include "tools/heap/places.h"

#define LIBRARIES "testdata/roots/amd64/lib/"

static void
read_build_id(struct probe_code *code)
{
	struct blob blob = { .name = code->path };
	struct elf_layout layout;

	assert_true(elf_start());
	assert_int_equal(blob_stat(&blob), 0);
	assert_int_equal(elf_read_layout(&blob, &layout), 0);
	for (const char *at = layout.build_id; *at != '\0'; at += 2)
		code->id[code->id_size++] = strtoul((char[]){ at[0], at[1], 0 },
		    NULL, 16);
	elf_layout_release(&layout);
}

/*
 * The map shows the successor, but the first library is back at the address by
 * the time that /proc/PID/map_files is read.
 */
TEST(a_library_that_comes_back_is_not_given_the_path_of_its_successor)
{
	struct log_writer writer = { .held = { OUTBUF_IN_MEMORY } };
	struct tasks tasks = { .writer = &writer };
	struct task *task = SOME(tasks_adopt(&tasks, 1, getpid(), "test", 0));
	struct probe_code code = { .header.time = 2 };
	int map = memfd_create("maps", 0), fd;
	char successor[PATH_MAX];
	void *page;

	SOME(realpath(LIBRARIES "libwork.so.1", code.path));
	SOME(realpath(LIBRARIES "plug_a.so", successor));
	read_build_id(&code);
	fd = open(code.path, O_RDONLY);
	page = mmap(NULL, getpagesize(), PROT_READ, MAP_PRIVATE, fd, 0);
	code.start = (uintptr_t)page;
	code.end = code.start + getpagesize();
	dprintf(map, "%" PRIx64 "-%" PRIx64 " r-xp 00000000 00:00 1 %s\n",
	    code.start, code.end, successor);

	place_code(&tasks, task, map, &code);
	assert_string_equal(SOME(SOME(regions_find(&task->regions, code.start))
				     ->binary)
				->path,
	    code.path);
	munmap(page, getpagesize());
	close(fd);
	close(map);
	tasks_release(&tasks);
	free(writer.held.bytes);
}
#else
TEST(a_library_that_comes_back_is_not_given_the_path_of_its_successor)
{
	skip();
}
#endif

RUN_TESTS(cmocka_unit_test(
    a_library_that_comes_back_is_not_given_the_path_of_its_successor))
