/* Seeded logs with records of every type, in every format. */
#pragma once

#include "libpmclog/wire/layout.h"
#include "logs.h"

#define FORMATS 12
#define RANDOM_RECORDS 60
#define RANDOM_DEPTH_MAX 40

struct random_log {
	uint64_t seed;
	struct log *log;
	struct pmclog_record records[RANDOM_RECORDS];
	size_t offsets[RANDOM_RECORDS + 1];
	struct storage {
		char text[PMCLOG_NAME_MAX];
		uint64_t words[RANDOM_DEPTH_MAX];
		struct pmclog_payload payload;
	} storage[RANDOM_RECORDS];
};

static inline uint64_t
random_word(uint64_t *seed, unsigned bytes)
{
	uint64_t word = 0;

	while (bytes-- > 0)
		word = word << 8 | random_below(seed, 256);
	return (word);
}

/* In a kernel or a program, as a chain may have to show the word size. */
static inline uint64_t
random_address(uint64_t *seed, unsigned word_size)
{
	if (word_size == 4)
		return (0x400001 +
		    2 * (uint64_t)random_below(seed, 0x70000000));
	if (random_below(seed, 2) == 0)
		return (random_word(seed, 4) | 0xffffffff80000000);
	return (random_word(seed, 6) >> 1);
}

static inline const char *
random_text(uint64_t *seed, char *text, size_t size)
{
	size_t length = 4 + random_below(seed, size - 4);

	for (size_t i = 0; i < length; i++)
		text[i] = (char)(' ' + random_below(seed, 0xff - ' '));
	text[length] = '\0';
	return (text);
}

static inline void
random_chain(uint64_t *seed, struct pmclog_record *record,
    struct storage *storage, struct pmclog_format format, uint32_t depth)
{
	for (size_t i = 0; i < RANDOM_DEPTH_MAX; i++)
		storage->words[i] = random_address(seed, format.word_size);
	record->pcs = storage->words;
	record->depth = depth;
	record->flags = random_below(seed, 2);
	if (format.abi < 10 || format.big_endian || random_below(seed, 4) > 0)
		return;
	storage->payload = (struct pmclog_payload){ 2 + random_below(seed, 9),
		random_below(seed, 9), storage->words + 1 };
	record->payloads = &storage->payload;
	record->payload_count = 1;
	record->flags |= PMCLOG_SAMPLE_MULTIPART;
}

/* The layouts say only which members a type has. wire.c checks their bytes. */
static inline void
random_field(uint64_t *seed, struct pmclog_record *record,
    const struct field *field, struct storage *storage,
    struct pmclog_format format)
{
	void *member = (char *)record + field->member;

	switch (field->kind) {
	case FIELD_U32:
		*(uint32_t *)member = random_word(seed, 4);
		break;
	case FIELD_SPLIT:
	case FIELD_DYN_RATE:
		*(uint64_t *)member = random_word(seed, 8);
		break;
	case FIELD_ADDRESS:
		*(uint64_t *)member = random_address(seed, format.word_size);
		break;
	case FIELD_NAME:
	case FIELD_PATH:
		record->text = random_text(seed, storage->text,
		    field->size > 0 ? field->size : sizeof(storage->text));
		break;
	case FIELD_NOTE:
		record->data = PMCLOG_NOTE;
		record->text = random_text(seed, storage->text, 20);
		break;
	case FIELD_CHAIN:
		random_chain(seed, record, storage, format,
		    random_below(seed, RANDOM_DEPTH_MAX));
		record->cpu = random_below(seed, 1024);
		break;
	default:
		break;
	}
}

static inline void
random_record(struct random_log *r, size_t index)
{
	struct pmclog_record *record = &r->records[index];
	struct pmclog_format format = r->log->format;
	const struct field *field = NULL;

	while (field == NULL) {
		record->type = PMCLOG_TYPE_PCSAMPLE +
		    random_below(&r->seed, 24);
		if (record->type > PMCLOG_TYPE_PROC_CREATE)
			record->type = record->type % 4 ?
			    PMCLOG_TYPE_CALLCHAIN :
			    PMCLOG_TYPE_DROPNOTIFY;
		field = layout_of(format.abi, record->type);
	}
	record->time = random_word(&r->seed, 7);
	for (; field->kind != FIELD_END; field++)
		random_field(&r->seed, record, field, &r->storage[index],
		    format);
	if (record->type == PMCLOG_TYPE_PCSAMPLE) {
		random_chain(&r->seed, record, &r->storage[index], format, 1);
		record->pmcid &= 0xffffff; /* the top byte is the CPU */
	} else if (record->type == PMCLOG_TYPE_PROCEXEC) {
		record->pmcid = UINT32_MAX;
	}
}

/* The seed chooses the format too. There is one log at a time. */
static inline struct random_log *
random_log(uint64_t seed)
{
	static const uint8_t abis[] = { 3, 9, 10 };
	struct pmclog_format format = { abis[seed % 3], seed / 3 % 2 ? 4 : 8,
		seed / 6 % 2 != 0 };
	static struct random_log r;

	r = (struct random_log){ seed, empty_log(format) };
	r.records[0] = *RECORD(INITIALIZE, .version = format.abi << 24,
	    .cputype = format.big_endian ? 0x380 : SKYLAKE,
	    .tsc_freq = 1000000000);
	for (size_t i = 0; i < RANDOM_RECORDS; i++) {
		if (i > 0)
			random_record(&r, i);
		r.offsets[i] = add(r.log, &r.records[i]);
	}
	r.offsets[RANDOM_RECORDS] = r.log->size;
	return (&r);
}
