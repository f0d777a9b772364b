/*
 * How much of each thing a file may have. They bound the memory and the disk
 * that a small file can claim. docs/limits.md states them.
 */
#ifndef LIBPMCLOG_SUPPORT_LIMIT_H
#define LIBPMCLOG_SUPPORT_LIMIT_H

#include <stdint.h>

/* Past this many bytes, a compressed log may grow only by the ratio. */
#ifndef LIMIT_UNPACKED_FREELY
#define LIMIT_UNPACKED_FREELY ((uint64_t)1 << 30)
#endif
#define LIMIT_UNPACKED_RATIO 1000

#define LIMIT_PARTS 100000
#define LIMIT_COUNTERS 1000000
#define LIMIT_FLAWS 1000000
#define LIMIT_HISTORY 20000000

/* Of an archive; the first, of a tarball too. */
#define LIMIT_MEMBERS 2000000
#define LIMIT_MANIFEST_MIB 256

#endif
