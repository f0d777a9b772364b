/*
 * frames FILE VADDR...: names link-time addresses of an ELF file, with no log.
 * Each gets its function, and then the calls that were inlined there.
 */
#include <err.h>
#include <pmcimage.h>

#include <array>
#include <cstdlib>
#include <iostream>
#include <memory>

static void
show(const pmcimage_frame &frame)
{
	std::cout << (frame.is_inlined ? "    inlines " : "  ")
		  << (frame.name != nullptr ? frame.name : "[unknown]");
	if (frame.position.file != nullptr)
		std::cout << " at " << frame.position.file << ':'
			  << frame.position.line;
	std::cout << '\n';
}

int
main(int argc, char **argv)
{
	if (argc < 3)
		errx(1, "usage: frames FILE VADDR...");
	const std::unique_ptr<pmcimage_set, decltype(&pmcimage_set_free)>
	    set(pmcimage_set_new(), pmcimage_set_free);
	pmcimage *image = set ? pmcimage_open(set.get(), argv[1]) : nullptr;
	if (image == nullptr)
		err(1, "%s", argv[1]);
	if (pmcimage_info_of(image)->status != PMCIMAGE_FOUND)
		errx(1, "%s: cannot be read as an ELF file", argv[1]);

	std::array<pmcimage_frame, PMCIMAGE_FRAMES_MAX> frames;
	for (int i = 2; i < argc; i++) {
		char *end;
		const uint64_t vaddr = std::strtoull(argv[i], &end, 16);
		if (end == argv[i] || *end != '\0')
			errx(1, "%s: is no address in hex", argv[i]);
		const int count = pmcimage_frames_at(image, vaddr,
		    PMCIMAGE_INLINES | PMCIMAGE_LINES, frames.data());
		if (count < 0)
			err(1, "%s", argv[1]);
		std::cout << argv[i] << (count == 0 ? ": unknown\n" : ":\n");
		for (int j = 0; j < count; j++)
			show(frames[j]);
	}
	return (0);
}
