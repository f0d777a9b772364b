/* The fields of a counter's id. */
#ifndef LIBPMCLOG_PMCID_H
#define LIBPMCLOG_PMCID_H

#define PMCID_CPU(pmcid, abi) ((pmcid) >> ((abi) == 3 ? 24 : 20))
#define PMCID_MODE(pmcid) ((pmcid) >> 16 & 0x3)
#define PMCID_CLASS(pmcid) ((pmcid) >> 8 & 0xff)
#define PMCID_CLASS_AND_ROW(pmcid) ((pmcid)&0xffff)

/* Spreads ids over the numbers of so many bits. */
#define PMCID_HASH(pmcid, bits) \
	((uint32_t)((pmcid)*0x9e3779b9U) >> (32 - (bits)))

#endif
