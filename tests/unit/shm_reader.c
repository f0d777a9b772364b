/*
 * What the recorder makes of shared memory, whatever a process has written
 * there.
 */
#include <sys/mman.h>

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "tools/heap/shm_reader.h"

#include "unit.h"

#define BLOCK_WORDS (offsetof(struct probe_block, pcs) / 8)
#define CODE_WORDS (offsetof(struct probe_code, path) / 8)

static int
try_shm(struct shm_reader *reader, off_t size, int seals)
{
	int fd = memfd_create("board", MFD_ALLOW_SEALING), error;

	assert_int_equal(ftruncate(fd, size), 0);
	assert_int_equal(fcntl(fd, F_ADD_SEALS, seals), 0);
	error = shm_reader_open(reader, fd);
	close(fd);
	return (error);
}

static struct shm_reader
new_shm_reader(void)
{
	struct shm_reader reader;

	assert_int_equal(try_shm(&reader, sizeof(struct probe_shm),
			     F_SEAL_SHRINK),
	    0);
	return (reader);
}

static void
post(struct shm_reader *reader, const struct message *message, size_t words)
{
	for (size_t i = 0; i < words; i++) {
		uint64_t word;

		memcpy(&word, (const char *)message + 8 * i, 8);
		reader->shm->ring[reader->shm->head++ % PROBE_RING_WORDS] =
		    word;
	}
}

TEST(a_shm_that_could_shrink_or_is_short_is_refused)
{
	struct shm_reader reader;

	assert_int_equal(try_shm(&reader, sizeof(struct probe_shm),
			     F_SEAL_GROW),
	    EPROTO);
	assert_int_equal(try_shm(&reader, 4096, F_SEAL_SHRINK), EPROTO);
}

TEST(messages_come_whole_across_the_end_of_the_ring)
{
	struct shm_reader reader = new_shm_reader();
	struct message sent = { .block = { .samples = 1 } }, got;
	uint64_t seed = 1;

	while (reader.tail < (uint64_t)3 * PROBE_RING_WORDS) {
		uint32_t depth = 1 + random_below(&seed, PROBE_DEPTH_MAX);

		sent.header = (struct probe_header){ PROBE_BLOCK,
			BLOCK_WORDS + depth, seed };
		sent.block.pcs[depth - 1] = seed;
		post(&reader, &sent, sent.header.words);
		assert_true(shm_reader_next(&reader, &got));
		assert_int_equal(got.depth, depth);
		assert_memory_equal(&got, &sent, (size_t)8 * sent.header.words);
		assert_int_equal(reader.shm->tail, reader.shm->head);
	}
	/* Reserved room, still unwritten, has nothing of an earlier lap. */
	reader.shm->head += 100;
	assert_false(shm_reader_next(&reader, &got));
	assert_false(reader.is_corrupt);
	shm_reader_close(&reader);
}

TEST(only_an_empty_ring_is_rewound)
{
	const struct message sent = {
		.block = { { PROBE_BLOCK, BLOCK_WORDS + 1 }, 1 }
	};
	struct shm_reader reader = new_shm_reader();
	struct message got;

	reader.shm->head = reader.tail = PROBE_RING_WORDS / 2;
	for (int i = 0; i < 2; i++) {
		post(&reader, &sent, sent.header.words);
		shm_reader_rewind(&reader);
		assert_true(shm_reader_next(&reader, &got));
		shm_reader_rewind(&reader);
		assert_int_equal(reader.shm->head,
		    PROBE_RING_WORDS + i * sent.header.words);
		assert_int_equal(reader.shm->tail, reader.shm->head);
	}
	shm_reader_close(&reader);
}

TEST(nothing_is_read_from_a_malformed_message_on)
{
	static const struct message sound = {
		.code = { { PROBE_CODE, CODE_WORDS + 1 }, 1, 2 }
	};
	static const struct message malformed[] = {
		{ .block = { { PROBE_BLOCK, BLOCK_WORDS }, 1 } },
		{ .block = { { PROBE_BLOCK, BLOCK_WORDS + PROBE_DEPTH_MAX + 1 },
		      1 } },
		{ .block = { { PROBE_BLOCK, UINT32_MAX }, 1 } },
		{ .block = { { PROBE_BLOCK, BLOCK_WORDS + 1 }, 0 } },
		{ .freed = { { PROBE_FREE, BLOCK_WORDS } } },
		{ .code = { { PROBE_CODE + 1, CODE_WORDS + 1 }, 1, 2 } },
		{ .code = { { PROBE_CODE, CODE_WORDS + 1 }, 2, 2 } },
		{ .code = { { PROBE_CODE, CODE_WORDS + 1 }, 1, 2,
		      .id_size = PROBE_ID_MAX + 1 } },
		{ .code = { { PROBE_CODE, CODE_WORDS + 1 }, 1, 2,
		      .path = "/has/no/end" } },
	};

	for (size_t i = 0; i < nitems(malformed); i++) {
		struct shm_reader reader = new_shm_reader();
		struct message got;

		post(&reader, &sound, CODE_WORDS + 1);
		post(&reader, &malformed[i],
		    MIN(malformed[i].header.words, CODE_WORDS + 1));
		post(&reader, &sound, CODE_WORDS + 1);
		assert_true(shm_reader_next(&reader, &got));
		assert_false(shm_reader_next(&reader, &got));
		assert_true(reader.is_corrupt);
		assert_false(shm_reader_next(&reader, &got));
		shm_reader_close(&reader);
	}
}

RUN_TESTS(cmocka_unit_test(a_shm_that_could_shrink_or_is_short_is_refused),
    cmocka_unit_test(messages_come_whole_across_the_end_of_the_ring),
    cmocka_unit_test(only_an_empty_ring_is_rewound),
    cmocka_unit_test(nothing_is_read_from_a_malformed_message_on))
