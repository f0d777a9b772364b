/*
 * The part of libpmc's interface that the recorder uses, as pmc(3) gives it.
 * zig carries the headers of FreeBSD's kernel and libc, but not that one.
 */
#ifndef FREEBSD_PMC_H
#define FREEBSD_PMC_H

#include <sys/param.h>
#include <sys/pmc.h>

struct pmc_driverstats {
	unsigned pm_syscall_errors;
};

struct pmc_cpuinfo {
	uint32_t pm_nclass;
	struct pmc_classinfo pm_classes[PMC_CLASS_MAX];
};

struct pmc_pmcinfo {
	int32_t pm_cpu;
	struct pmc_info pm_pmcs[];
};

int pmc_init(void);
int pmc_ncpu(void);
int pmc_npmc(int cpu);
int pmc_cpuinfo(const struct pmc_cpuinfo **info);
int pmc_pmcinfo(int cpu, struct pmc_pmcinfo **info);
int pmc_get_driver_stats(struct pmc_driverstats *stats);
int pmc_event_names_of_class(enum pmc_class class, const char ***names,
    int *count);

int pmc_allocate(const char *event, enum pmc_mode mode, uint32_t flags, int cpu,
    pmc_id_t *pmcid, uint64_t rate);
int pmc_attach(pmc_id_t pmcid, pid_t pid);
int pmc_detach(pmc_id_t pmcid, pid_t pid);
int pmc_start(pmc_id_t pmcid);
int pmc_stop(pmc_id_t pmcid);
int pmc_read(pmc_id_t pmcid, pmc_value_t *value);
int pmc_release(pmc_id_t pmcid);

int pmc_configure_logfile(int fd);
int pmc_flush_logfile(void);
int pmc_writelog(uint32_t data);

int pmc_pmu_enabled(void);
void pmc_pmu_print_counters(const char *part_of_name);
uint64_t pmc_pmu_sample_rate_get(const char *event);

#endif
