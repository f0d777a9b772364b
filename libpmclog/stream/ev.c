/* Which member of a record goes to which member of struct pmclog_ev. */
#include <stdio.h>
#include <string.h>

#include "compat/clock.h"
#include "libpmclog/support/array.h"

#include "ev.h"
#include "libpmclog/wire/layout.h"

struct copy {
	size_t to, size, from;
	bool is_text;
};

/* clang-format off */
#define TO(member) offsetof(struct pmclog_ev, pl_u.member), \
	sizeof(((struct pmclog_ev *)NULL)->pl_u.member)
#define COPY(to, from)	{ TO(to), offsetof(struct pmclog_record, from), false }
#define TEXT(to)	{ TO(to), 0, true }

static const struct copy copies[][6] = {
	[PMCLOG_TYPE_DROPNOTIFY] = { COPY(pl_dn.pl_pmcid, pmcid),
	    COPY(pl_dn.pl_cpu, cpu), COPY(pl_dn.pl_flags, flags),
	    COPY(pl_dn.pl_count, dropped) },
	[PMCLOG_TYPE_INITIALIZE] = { COPY(pl_i.pl_version, version),
	    COPY(pl_i.pl_arch, cputype), COPY(pl_i.pl_tsc_freq, tsc_freq),
	    TEXT(pl_i.pl_cpuid) },
	[PMCLOG_TYPE_PCSAMPLE] = { COPY(pl_s.pl_pid, pid),
	    COPY(pl_s.pl_pmcid, pmcid), COPY(pl_s.pl_usermode, flags) },
	[PMCLOG_TYPE_PMCALLOCATE] = { COPY(pl_a.pl_pmcid, pmcid),
	    COPY(pl_a.pl_event, event), COPY(pl_a.pl_flags, flags),
	    COPY(pl_a.pl_rate, rate) },
	[PMCLOG_TYPE_PMCATTACH] = { COPY(pl_t.pl_pmcid, pmcid),
	    COPY(pl_t.pl_pid, pid), TEXT(pl_t.pl_pathname) },
	[PMCLOG_TYPE_PMCDETACH] = { COPY(pl_d.pl_pmcid, pmcid),
	    COPY(pl_d.pl_pid, pid) },
	[PMCLOG_TYPE_PROCCSW] = { COPY(pl_c.pl_pmcid, pmcid),
	    COPY(pl_c.pl_pid, pid), COPY(pl_c.pl_tid, tid),
	    COPY(pl_c.pl_value, value) },
	[PMCLOG_TYPE_PROCEXEC] = { COPY(pl_x.pl_pid, pid),
	    COPY(pl_x.pl_pmcid, pmcid), COPY(pl_x.pl_baseaddr, baseaddr),
	    COPY(pl_x.pl_dynaddr, dynaddr), COPY(pl_x.pl_entryaddr, entryaddr),
	    TEXT(pl_x.pl_pathname) },
	[PMCLOG_TYPE_PROCEXIT] = { COPY(pl_e.pl_pmcid, pmcid),
	    COPY(pl_e.pl_pid, pid), COPY(pl_e.pl_value, value) },
	[PMCLOG_TYPE_PROCFORK] = { COPY(pl_f.pl_oldpid, pid),
	    COPY(pl_f.pl_newpid, child) },
	[PMCLOG_TYPE_SYSEXIT] = { COPY(pl_se.pl_pid, pid) },
	[PMCLOG_TYPE_USERDATA] = { COPY(pl_u.pl_userdata, data) },
	[PMCLOG_TYPE_MAP_IN] = { COPY(pl_mi.pl_pid, pid),
	    COPY(pl_mi.pl_start, start), TEXT(pl_mi.pl_pathname) },
	[PMCLOG_TYPE_MAP_OUT] = { COPY(pl_mo.pl_pid, pid),
	    COPY(pl_mo.pl_start, start), COPY(pl_mo.pl_end, end) },
	[PMCLOG_TYPE_CALLCHAIN] = { COPY(pl_cc.pl_pid, pid),
	    COPY(pl_cc.pl_tid, tid), COPY(pl_cc.pl_pmcid, pmcid),
	    COPY(pl_cc.pl_npc, depth) },
	[PMCLOG_TYPE_PMCALLOCATEDYN] = { COPY(pl_ad.pl_pmcid, pmcid),
	    COPY(pl_ad.pl_event, event), COPY(pl_ad.pl_flags, flags),
	    COPY(pl_ad.pl_rate, rate), TEXT(pl_ad.pl_evname) },
	[PMCLOG_TYPE_THR_CREATE] = { COPY(pl_tc.pl_tid, tid),
	    COPY(pl_tc.pl_pid, pid), COPY(pl_tc.pl_flags, flags),
	    TEXT(pl_tc.pl_tdname) },
	[PMCLOG_TYPE_THR_EXIT] = { COPY(pl_te.pl_tid, tid) },
	[PMCLOG_TYPE_PROC_CREATE] = { COPY(pl_pc.pl_pid, pid),
	    COPY(pl_pc.pl_flags, flags), TEXT(pl_pc.pl_pcomm) },
};
/* clang-format on */

/* pl_pc holds addresses alone, so the flags must not promise a payload. */
static void
copy_chain(struct pmclog_ev_callchain *to, const struct pmclog_record *record)
{
	to->pl_cpuflags = record->cpu << 16 |
	    (record->flags & ~PMCLOG_SAMPLE_MULTIPART);
	to->pl_cpuflags2 = 0;
	for (uint32_t i = 0; i < PMCLOG_DEPTH_MAX; i++)
		to->pl_pc[i] = i < record->depth ? record->pcs[i] : 0;
}

static void
copy_derived(struct pmclog_ev *ev, const struct pmclog_record *record)
{
	if (record->type == PMCLOG_TYPE_CALLCHAIN)
		copy_chain(&ev->pl_u.pl_cc, record);
	else if (record->type == PMCLOG_TYPE_PCSAMPLE)
		ev->pl_u.pl_s.pl_pc = record->pcs[0];
	else if (record->type == PMCLOG_TYPE_MAP_IN)
		ev->pl_u.pl_mi.pl_pageshift = record->page_shift;
	else if (record->type == PMCLOG_TYPE_PMCALLOCATE)
		ev->pl_u.pl_a.pl_evname = record->counter->event->name;
	else if (record->type == PMCLOG_TYPE_INITIALIZE)
		ev->pl_u.pl_i.pl_ts = (struct timespec){ .tv_sec = record->sec,
			.tv_nsec = record->nsec };
}

void
ev_from_record(struct pmclog_ev *ev, const struct pmclog_record *record)
{
	uint64_t per_second = record->format.abi == 3 ? NANOSECONDS : 1;

	ev->pl_type = record->type;
	ev->pl_offset = (int64_t)(record->offset + record->length);
	ev->pl_len = (int)record->length;
	ev->pl_tsc = record->time;
	ev->pl_ts.tv_sec = (time_t)(record->time / per_second);
	ev->pl_ts.tv_nsec = (long)(record->time % per_second);
	for (size_t i = 0; i < nitems(copies[0]); i++) {
		const struct copy *copy = &copies[record->type][i];
		char *to = (char *)ev + copy->to;

		if (copy->is_text)
			snprintf(to, copy->size, "%s", record->text);
		else
			memcpy(to, (const char *)record + copy->from,
			    copy->size);
	}
	copy_derived(ev, record);
}
