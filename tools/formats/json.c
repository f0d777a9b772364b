/* Records as JSON Lines, with the keys and strings of `pmc filter -j`. */
#include "formats.h"
#include "template.h"

/* Every value is a string, whose closing quote starts the next literal. */
/* clang-format off */
#define TYPE(name)	MEMBER("{\"type\": \"" name "\", \"tsc\": \"", UINT64, time)
#define KEY(key)		"\", \"" key "\": \""
#define INT(key, member)	MEMBER(KEY(key), INT32, member)
#define LONG(key, member)	MEMBER(KEY(key), INT64, member)
#define WORD(key, member)	MEMBER(KEY(key) "0x", WORD32, member)
#define WIDE(key, member)	MEMBER(KEY(key) "0x", WORD64, member)
#define TEXT(key)		DERIVED(KEY(key), TEXT)
#define PMCID			WORD("pmcid", pmcid)
#define PID			INT("pid", pid)
#define TID			INT("tid", tid)
#define FLAGS			WORD("flags", flags)
#define CPUFLAGS		DERIVED(KEY("cpuflags") "0x", CPUFLAGS)
#define END			DERIVED("\"}\n", END)
#define PCS(before)		DERIVED(before "\", \"pc\": [ ", PC_ITEMS), \
				DERIVED("]}\n", END)

static const struct templates lines = { {
	[PMCLOG_TYPE_UNKNOWN] = PIECES(TYPE("unknown"),
	    DERIVED(KEY("number"), WIRE_TYPE), INT("length", length), END),
	[PMCLOG_TYPE_DROPNOTIFY] = PIECES(TYPE("dropnotify"), END),
	[PMCLOG_TYPE_INITIALIZE] = PIECES(TYPE("initialize"),
	    WORD("version", version), WORD("arch", cputype), TEXT("cpuid"),
	    LONG("tsc_freq", tsc_freq), LONG("sec", sec), INT("nsec", nsec), END),
	[PMCLOG_TYPE_PCSAMPLE] = PIECES(TYPE("pcsample"),
	    PMCID, PID, CPUFLAGS, PCS("")),
	[PMCLOG_TYPE_PMCALLOCATE] = PIECES(TYPE("pmcallocate"),
	    PMCID, WORD("event", event), FLAGS, LONG("rate", rate), END),
	[PMCLOG_TYPE_PMCALLOCATEDYN] = PIECES(TYPE("pmcallocatedyn"),
	    PMCID, INT("event", event), FLAGS, TEXT("evname"), END),
	[PMCLOG_TYPE_PMCATTACH] = PIECES(TYPE("pmcattach"),
	    PMCID, PID, TEXT("pathname"), END),
	[PMCLOG_TYPE_PMCDETACH] = PIECES(TYPE("pmcdetach"), PMCID, PID, END),
	[PMCLOG_TYPE_PROCCSW] = PIECES(TYPE("proccsw"),
	    PMCID, PID, TID, WIDE("value", value), END),
	[PMCLOG_TYPE_PROCEXEC] = PIECES(TYPE("procexec"),
	    PMCID, PID, WIDE("base", baseaddr), WIDE("dyn", dynaddr),
	    TEXT("pathname"), END),
	[PMCLOG_TYPE_PROCEXIT] = PIECES(TYPE("procexit"),
	    PMCID, PID, WIDE("value", value), END),
	[PMCLOG_TYPE_PROCFORK] = PIECES(TYPE("procfork"),
	    INT("oldpid", pid), INT("newpid", child), END),
	[PMCLOG_TYPE_SYSEXIT] = PIECES(TYPE("sysexit"), PID, END),
	[PMCLOG_TYPE_USERDATA] = PIECES(TYPE("userdata"),
	    WORD("userdata", data), END),
	[PMCLOG_TYPE_MAP_IN] = PIECES(TYPE("map_in"),
	    PID, WIDE("start", start), TEXT("pathname"), END),
	[PMCLOG_TYPE_MAP_OUT] = PIECES(TYPE("map_out"),
	    PID, WIDE("start", start), WIDE("end", end), END),
	/* No log has cpuflags2. */
	[PMCLOG_TYPE_CALLCHAIN] = PIECES(TYPE("callchain"),
	    PMCID, PID, TID, CPUFLAGS, PCS(KEY("cpuflags2") "0x00000000")),
	[PMCLOG_TYPE_THR_CREATE] = PIECES(TYPE("thr_create"),
	    TID, PID, FLAGS, TEXT("tdname"), END),
	[PMCLOG_TYPE_THR_EXIT] = PIECES(TYPE("thr_exit"), TID, END),
	[PMCLOG_TYPE_PROC_CREATE] = PIECES(TYPE("proc_create"),
	    PID, FLAGS, TEXT("pcomm"), END),
	},
	.old_exec = PIECES(TYPE("procexec"),
	    PMCID, PID, WIDE("start", entryaddr), TEXT("pathname"), END),
};
/* clang-format on */

void
json_render(struct text *text, const struct pmclog_record *record,
    const struct style *style)
{
	(void)style;
	template_render(text, &lines, DIALECT_JSON, record);
}
