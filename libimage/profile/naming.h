/* How a place is named, in profiles and in listings alike. */
#ifndef LIBIMAGE_PROFILE_NAMING_H
#define LIBIMAGE_PROFILE_NAMING_H

#include "pmcimage.h"

/* All zero is the default. */
struct name_style {
	bool no_inlines, lines, no_demangle;
	bool no_inferred; /* in a profile, chains stay as they were logged */
	/*
	 * In place of those, only the linker's symbols. In a profile each
	 * address of a leaf is then a frame of its own, as is each address that
	 * has no symbol, which is its name.
	 */
	bool by_symbol;
	/*
	 * In a profile, each address has frames of its own. They have their
	 * lines, but not in their names.
	 */
	bool by_address;
	bool declarations; /* are wanted even with no inlines and no lines */
};

/*
 * The frames of a place, from the outermost in, with each name as it is shown.
 * Returns how many, which is at least 1, or -1 when memory runs out. Where
 * there is no function, the start is the address that the log has.
 */
int frames_of_place(const struct name_style *, struct pmcimage_place,
    struct pmcimage_frame frames[PMCIMAGE_FRAMES_MAX]);

/* Its name, or else image+0xstart or [unknown]. To free; NULL for no memory. */
char *frame_label(const struct pmcimage_info *, const struct pmcimage_frame *);

#endif
