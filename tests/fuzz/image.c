/*
 * Any bytes as an ELF file, as a debug file, as a .dwo, .dwp or dwz file, as
 * libpmc, as a JIT compiler's files and as a tarball. Every address in reach is
 * asked for its frames. The files are made in $FUZZ_DIRECTORY.
 */
#include <string.h>

#include "libimage/code/links.h"
#include "libimage/timeline/infer.h"

#include "fuzz.h"

#define FORMS "testdata/roots/forms"

static void
check_frames(struct pmcimage *image, uint64_t vaddr)
{
	struct pmcimage_frame frames[PMCIMAGE_FRAMES_MAX];
	struct pmcimage_symbol symbol;
	int count = pmcimage_frames_at(image, vaddr,
	    PMCIMAGE_INLINES | PMCIMAGE_LINES, frames);
	int found = pmcimage_symbol_at(image, vaddr, &symbol);

	REQUIRE(found >= 0 && count >= found);
	REQUIRE(!found || (symbol.start <= vaddr && vaddr < symbol.end));
	REQUIRE(!found || frames[0].name != NULL);
	for (int i = 1; i < count; i++)
		REQUIRE(frames[i].is_inlined && strlen(frames[i].name) > 0);
}

/* Some return addresses, each above some callees. */
static void
check_links(struct pmcimage *image, const struct call_sites *sites)
{
	struct link_cache *links = link_cache_new();

	REQUIRE(links != NULL);
	for (size_t i = 0; i < 8 * sites->count && i < 256; i++) {
		struct pmcimage_place places[PMCLOG_DEPTH_MAX] = {
			{ .image = image,
			    .vaddr = image->layout.code[0].start + 7 * i },
			{ .image = image,
			    .vaddr = sites->all[i / 8] - 1,
			    .is_return = true },
		};
		size_t depth = 2;

		REQUIRE(links_restore_leaf(links, (struct pmcimage_view){ 0 },
		    places, &depth));
		REQUIRE(depth == 2 || (depth == 3 && places[1].is_inferred));
	}
	link_cache_free(links);
}

static void
check_image(struct pmcimage_set *set, const char *path)
{
	struct pmcimage *image = pmcimage_open(set, path);
	struct call_sites sites = { NULL };
	struct clue clues[8];
	uint64_t start;

	REQUIRE(image != NULL);
	if (!image_is_found(image))
		return;
	start = image->layout.code[0].start;
	for (uint64_t i = 0; i < 256; i++)
		check_frames(image, start + 5 * i);
	REQUIRE(call_sites_read(&sites, image));
	for (size_t i = 0; i < 8; i++)
		clues[i] = (struct clue){ 0x5000000 + 16 * i, true };
	infer_bias(&sites, clues, 8);
	if (sites.count > 0)
		pmcimage_false_returns(image, sites.all, 1);
	check_links(image, &sites);
	call_sites_release(&sites);
}

/* The log's one process has the pid 700. */
static void
check_jit(struct pmcimage_set *set)
{
	struct pmclog_error error;
	struct pmclog_file *log = pmclog_file_open("testdata/cases/plt.pmclog",
	    &error);
	struct pmcimage_timeline *timeline = NULL;

	REQUIRE(log != NULL &&
	    (timeline = pmcimage_timeline_new(set, log)) != NULL);
	for (uint64_t i = 0; i < 64; i++) {
		struct pmcimage_place place =
		    pmcimage_locate(pmcimage_view_at(timeline, 0, 700,
					i << i % 48),
			0x70000000 + 8 * i);

		if (place.image != NULL)
			check_frames(place.image, place.vaddr);
	}
	pmcimage_timeline_free(timeline);
	pmclog_file_close(log);
}

/* The log's event is an index into the table of its CPU. */
static void
check_event_names(struct pmcimage_set *set)
{
	struct pmclog_error error;
	struct pmclog_file *log = pmclog_file_open("testdata/cases/plt.pmclog",
	    &error);

	REQUIRE(log != NULL && pmcimage_set_name_events(set, log) == 0);
	pmclog_file_close(log);
}

/* One file under each of the names that are sought. */
static void
lay_out(const char *directory, const char *file)
{
	static const char *const names[] = { "stripped.debug", "split.ko.debug",
		"jit-700.dump", "perf-700.map", "usr/lib/libpmc.so.5",
		"work.dwo", "work.dwp", "common", NULL };
	char path[256];

	for (size_t i = 0; names[i] != NULL; i++) {
		snprintf(path, sizeof(path), "%s/%s", directory, names[i]);
		unlink(path);
		REQUIRE(link(file, path) == 0);
	}
}

int
LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	const char *directory = getenv("FUZZ_DIRECTORY");
	struct pmcimage_set *set = pmcimage_set_new();
	char file[256];
	FILE *out = NULL;

	REQUIRE(directory != NULL);
	snprintf(file, sizeof(file), "%s/input", directory);
	REQUIRE(set != NULL && (out = fopen(file, "w")) != NULL);
	REQUIRE(fwrite(bytes, 1, size, out) == size && fclose(out) == 0);
	lay_out(directory, file);
	REQUIRE(pmcimage_set_add_root(set, directory) == 0 &&
	    pmcimage_set_add_root(set, FORMS) == 0 &&
	    pmcimage_set_add_debug_dir(set, directory) == 0 &&
	    pmcimage_set_add_jit_dir(set, directory) == 0);
	if (size >= 4 && memcmp(bytes, "\177ELF", 4) == 0) {
		check_image(set, "/input");
		check_image(set, "/bin/stripped");
		check_image(set, "/boot/kernel/split.ko");
		check_image(set, "/split/work");
		check_image(set, "/dwz/work");
		check_event_names(set);
	} else if (pmcimage_set_add_root(set, file) == 0) {
		check_image(set, "/lib/x.so");
	} else {
		check_jit(set);
	}
	pmcimage_set_free(set);
	return (0);
}
