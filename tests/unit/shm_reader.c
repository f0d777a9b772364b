/* What the recorder makes of a board, whatever a process has written there. */
#include <sys/mman.h>

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "tools/heap/shm_reader.h"

#include "unit.h"

#define BLOCK_WORDS (offsetof(struct probe_block, pcs) / 8)
#define CODE_WORDS (offsetof(struct probe_code, path) / 8)

static int
try_board(struct inbox *inbox, off_t size, int seals)
{
	int fd = memfd_create("board", MFD_ALLOW_SEALING), error;

	assert_int_equal(ftruncate(fd, size), 0);
	assert_int_equal(fcntl(fd, F_ADD_SEALS, seals), 0);
	error = inbox_open(inbox, fd);
	close(fd);
	return (error);
}

static struct inbox
new_inbox(void)
{
	struct inbox inbox;

	assert_int_equal(try_board(&inbox, sizeof(struct probe_board),
			     F_SEAL_SHRINK),
	    0);
	return (inbox);
}

static void
post(struct inbox *inbox, const struct message *message, size_t words)
{
	for (size_t i = 0; i < words; i++) {
		uint64_t word;

		memcpy(&word, (const char *)message + 8 * i, 8);
		inbox->board->ring[inbox->board->head++ % PROBE_RING_WORDS] =
		    word;
	}
}

TEST(a_board_that_could_shrink_or_is_short_is_refused)
{
	struct inbox inbox;

	assert_int_equal(try_board(&inbox, sizeof(struct probe_board),
			     F_SEAL_GROW),
	    EPROTO);
	assert_int_equal(try_board(&inbox, 4096, F_SEAL_SHRINK), EPROTO);
}

TEST(messages_come_whole_across_the_end_of_the_ring)
{
	struct inbox inbox = new_inbox();
	struct message sent = { .block = { .samples = 1 } }, got;
	uint64_t seed = 1;

	while (inbox.tail < (uint64_t)3 * PROBE_RING_WORDS) {
		uint32_t depth = 1 + random_below(&seed, PROBE_DEPTH_MAX);

		sent.header = (struct probe_header){ PROBE_BLOCK,
			BLOCK_WORDS + depth, seed };
		sent.block.pcs[depth - 1] = seed;
		post(&inbox, &sent, sent.header.words);
		assert_true(inbox_next(&inbox, &got));
		assert_int_equal(got.depth, depth);
		assert_memory_equal(&got, &sent, (size_t)8 * sent.header.words);
		assert_int_equal(inbox.board->tail, inbox.board->head);
	}
	/* Reserved room, still unwritten, has nothing of an earlier lap. */
	inbox.board->head += 100;
	assert_false(inbox_next(&inbox, &got));
	assert_false(inbox.is_spoilt);
	inbox_close(&inbox);
}

TEST(only_an_empty_ring_is_rewound)
{
	const struct message sent = {
		.block = { { PROBE_BLOCK, BLOCK_WORDS + 1 }, 1 }
	};
	struct inbox inbox = new_inbox();
	struct message got;

	inbox.board->head = inbox.tail = PROBE_RING_WORDS / 2;
	for (int i = 0; i < 2; i++) {
		post(&inbox, &sent, sent.header.words);
		inbox_rewind(&inbox);
		assert_true(inbox_next(&inbox, &got));
		inbox_rewind(&inbox);
		assert_int_equal(inbox.board->head,
		    PROBE_RING_WORDS + i * sent.header.words);
		assert_int_equal(inbox.board->tail, inbox.board->head);
	}
	inbox_close(&inbox);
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
		{ .code = { { PROBE_CODE + 1, CODE_WORDS + 1 }, 1, 2 } },
		{ .code = { { PROBE_CODE, CODE_WORDS + 1 }, 2, 2 } },
		{ .code = { { PROBE_CODE, CODE_WORDS + 1 }, 1, 2,
		      .id_size = PROBE_ID_MAX + 1 } },
		{ .code = { { PROBE_CODE, CODE_WORDS + 1 }, 1, 2,
		      .path = "/has/no/end" } },
	};

	for (size_t i = 0; i < nitems(malformed); i++) {
		struct inbox inbox = new_inbox();
		struct message got;

		post(&inbox, &sound, CODE_WORDS + 1);
		post(&inbox, &malformed[i],
		    MIN(malformed[i].header.words, CODE_WORDS + 1));
		post(&inbox, &sound, CODE_WORDS + 1);
		assert_true(inbox_next(&inbox, &got));
		assert_false(inbox_next(&inbox, &got));
		assert_true(inbox.is_spoilt);
		assert_false(inbox_next(&inbox, &got));
		inbox_close(&inbox);
	}
}

RUN_TESTS(cmocka_unit_test(a_board_that_could_shrink_or_is_short_is_refused),
    cmocka_unit_test(messages_come_whole_across_the_end_of_the_ring),
    cmocka_unit_test(only_an_empty_ring_is_rewound),
    cmocka_unit_test(nothing_is_read_from_a_malformed_message_on))
