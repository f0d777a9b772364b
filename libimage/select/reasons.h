/* Why a sample is left out. Of several reasons, the first here is given. */
#ifndef LIBIMAGE_SELECT_REASONS_H
#define LIBIMAGE_SELECT_REASONS_H

enum reason {
	REASON_NONE,

	/* The selectors. */
	REASON_EVENT,
	REASON_PID,
	REASON_TID,
	REASON_CPU,
	REASON_PROCESS,
	REASON_THREAD,
	REASON_JAIL,
	REASON_NOT_KERNEL,
	REASON_NOT_USER,
	REASON_EARLY,
	REASON_LATE,
	REASON_INVERTED,

	/* The filters of stacks. */
	REASON_IDLE,
	REASON_FOCUS,
	REASON_IGNORE,
	REASON_HIDE,
	REASONS
};

#endif
