/*
 * A log with a record of each type, laid out by FreeBSD's own <sys/pmclog.h>.
 * It is compiled for a machine and never run: its section .log is the log, and
 * layouts.txt has the values that must be read from it.
 */
#include <sys/param.h>
#include <sys/pmclog.h>

#include <pmclog.h>

_Static_assert(PMCLOG_DEPTH_MAX == PMC_CALLCHAIN_DEPTH_MAX, "depth");
_Static_assert(PMCLOG_NAME_MAX == PMC_NAME_MAX, "names");
_Static_assert(PMCLOG_NAME_MAX == PMC_CPUID_LEN, "cpuids");
_Static_assert(PMCLOG_PATH_MAX >= PATH_MAX, "paths");
_Static_assert(PMCLOG_SAMPLE_USER == PMC_CC_F_USERSPACE, "user mode");
_Static_assert(PMCLOG_COUNTER_CALLCHAINS == PMC_F_CALLCHAIN, "chains");
_Static_assert(PMCLOG_COUNTER_USER_FRAMES == PMC_F_USERCALLCHAIN, "frames");

#if defined(__aarch64__)
#define CPU PMC_CPU_ARMV8_CORTEX_A57
#elif defined(__arm__)
#define CPU PMC_CPU_ARMV7_CORTEX_A9
#else
#define CPU PMC_CPU_INTEL_SKYLAKE
#endif

#define COUNTER PMC_ID_MAKE_ID(3, PMC_MODE_SS, PMC_CLASS_SOFT, 5)
#define NAMED_COUNTER PMC_ID_MAKE_ID(3, PMC_MODE_SS, PMC_CLASS_SOFT, 6)

/* A name, the type's, and the members after the header. */
#define RECORDS(X)                                                             \
	X(initialize, INITIALIZE, .pl_version = PMC_VERSION, .pl_cpu = CPU,    \
	    .pl_tsc_freq = 0x100000002, .pl_ts = { 1700000003, 4 },            \
	    .pl_cpuid = "a cpuid")                                             \
	X(pmcallocate, PMCALLOCATE, .pl_pmcid = COUNTER, .pl_event = 0x11,     \
	    .pl_flags = PMC_F_CALLCHAIN, .pl_rate = 0x100000012)               \
	X(pmcallocatedyn, PMCALLOCATEDYN, .pl_pmcid = NAMED_COUNTER,           \
	    .pl_event = 0x13, .pl_flags = 0x14, .pl_evname = "an event")       \
	X(pmcattach, PMCATTACH, .pl_pmcid = COUNTER, .pl_pid = 21,             \
	    .pl_pathname = "/attached")                                        \
	X(proccreate, PROC_CREATE, .pl_pid = 22, .pl_flags = 0x23,             \
	    .pl_pcomm = "a process")                                           \
	X(threadcreate, THR_CREATE, .pl_tid = 24, .pl_pid = 25,                \
	    .pl_flags = 0x26, .pl_tdname = "a thread")                         \
	X(procfork, PROCFORK, .pl_oldpid = 27, .pl_newpid = 28)                \
	X(procexec, PROCEXEC, .pl_pid = 29, .pl_pmcid = COUNTER,               \
	    .pl_base = 0x30000, .pl_dyn = 0x31000, .pl_pathname = "/executed") \
	X(map_in, MAP_IN, .pl_pid = 32, .pl_start = 0x33000,                   \
	    .pl_pathname = "/mapped")                                          \
	X(map_out, MAP_OUT, .pl_pid = 34, .pl_start = 0x35000,                 \
	    .pl_end = 0x36000)                                                 \
	X(callchain, CALLCHAIN, .pl_pid = 37, .pl_tid = 38,                    \
	    .pl_pmcid = COUNTER,                                               \
	    .pl_cpuflags = PMC_CALLCHAIN_TO_CPUFLAGS(3, PMC_CC_F_USERSPACE),   \
	    .pl_pc = { 0x39, 0x40, [PMC_CALLCHAIN_DEPTH_MAX - 1] = 0x41 })     \
	X(proccsw, PROCCSW, .pl_value = 0x100000042, .pl_pmcid = COUNTER,      \
	    .pl_pid = 43, .pl_tid = 44)                                        \
	X(procexit, PROCEXIT, .pl_pmcid = COUNTER, .pl_pid = 45,               \
	    .pl_value = 0x100000046)                                           \
	X(userdata, USERDATA, .pl_userdata = 0x47)                             \
	X(threadexit, THR_EXIT, .pl_tid = 48)                                  \
	X(sysexit, SYSEXIT, .pl_pid = 49)                                      \
	X(pmcdetach, PMCDETACH, .pl_pmcid = COUNTER, .pl_pid = 50)             \
	X(dropnotify, DROPNOTIFY)                                              \
	X(closelog, CLOSELOG)

#define MEMBER(name, ...) struct pmclog_##name name;
#define VALUE(name, type, ...)                                                \
	{ .pl_header = PMCLOG_HEADER_MAGIC << 24 | PMCLOG_TYPE_##type << 16 | \
		    sizeof(struct pmclog_##name),                             \
		.pl_tsc = 0x100000000 + PMCLOG_TYPE_##type,                   \
		__VA_ARGS__ },

const struct __packed {
	RECORDS(MEMBER)
} records __section(".log") = { RECORDS(VALUE) };
