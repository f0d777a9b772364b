/* libpmcimage through its public header. The vaddrs are those that nm shows. */
#include <errno.h>

#include "logs.h"
#include "pmcimage.h"

#define ROOT "testdata/roots/amd64"
#define BIAS 0x2a1c5000000
#define LEAF_A 0x1350
#define LEAF_A_END 0x1376
#define AFTER_GIVE_UP 0x1483
#define COPYOUT 0xffffffff802011c0

struct fixture {
	struct pmcimage_set *set;
	struct pmclog_file *file;
	struct pmcimage_timeline *timeline;
};

static struct pmcimage_set *
set_with_root(void)
{
	struct pmcimage_set *set = SOME(pmcimage_set_new());

	assert_int_equal(pmcimage_set_add_root(set, ROOT), 0);
	return (set);
}

/* Process 5 runs /bin/pie from time 100, and another program from 200. */
static struct fixture
start(void)
{
	struct fixture f = { set_with_root() };
	struct log *log = start_log();

	add(log,
	    RECORD(MAP_IN, .pid = -1, .start = 0xffffffff80200000,
		.text = "/boot/kernel/kernel"));
	add(log,
	    RECORD(PROCEXEC, .time = 200, .pid = 5, .dynaddr = BIAS,
		.text = "/bin/absent"));
	add(log,
	    RECORD(PROCEXEC, .time = 100, .pid = 5, .dynaddr = BIAS,
		.baseaddr = 0x800000000, .text = "/bin/pie"));
	f.file = open_log(log);
	f.timeline = SOME(pmcimage_timeline_new(f.set, f.file));
	return (f);
}

static void
finish(struct fixture f)
{
	pmcimage_timeline_free(f.timeline);
	pmclog_file_close(f.file);
	pmcimage_set_free(f.set);
}

static const char *
name_of(struct pmcimage_place place)
{
	struct pmcimage_symbol symbol = { "" };

	pmcimage_symbol_at(SOME(place.image), place.vaddr, &symbol);
	return (symbol.name);
}

TEST(an_address_is_named_with_no_log)
{
	struct pmcimage_set *set = set_with_root();
	struct pmcimage *image = SOME(pmcimage_open(set, "/bin/pie"));
	struct pmcimage_symbol symbol;

	assert_int_equal(pmcimage_symbol_at(image, LEAF_A + 1, &symbol), 1);
	assert_string_equal(symbol.name, "leaf_a");
	assert_int_equal(symbol.start, LEAF_A);
	assert_int_equal(symbol.end, LEAF_A_END);
	assert_int_equal(pmcimage_symbol_at(image, LEAF_A_END, &symbol), 0);
	pmcimage_set_free(set);
}

TEST(a_missing_image_tells_where_it_was_sought)
{
	struct pmcimage_set *set = set_with_root();
	const struct pmcimage_info *info;

	assert_int_equal(pmcimage_set_add_root(set, ROOT "/absent"), -1);
	assert_int_equal(errno, ENOENT);
	info = pmcimage_info_of(SOME(pmcimage_open(set, "/bin/absent")));
	assert_int_equal(info->status, PMCIMAGE_NOT_FOUND);
	assert_string_equal(info->name, "absent");
	assert_string_equal(info->sought[0], ROOT "/bin/absent");
	assert_null(info->sought[1]);
	pmcimage_set_free(set);
}

static struct pmcimage_place
place_at(const struct fixture *f, int32_t pid, uint64_t time, uint64_t pc)
{
	return (pmcimage_locate(pmcimage_view_at(f->timeline, 0, pid, time),
	    pc));
}

TEST(a_pc_means_what_it_meant_at_its_time)
{
	struct fixture f = start();
	struct pmcimage_place later = place_at(&f, 5, 200, BIAS + LEAF_A);

	assert_null(place_at(&f, 5, 99, BIAS + LEAF_A).image);
	assert_null(place_at(&f, 6, 150, BIAS + LEAF_A).image);
	assert_string_equal(name_of(place_at(&f, 5, 100, BIAS + LEAF_A)),
	    "leaf_a");
	assert_string_equal(name_of(place_at(&f, 6, 0, COPYOUT)), "copyout");
	assert_string_equal(pmcimage_info_of(later.image)->path, "/bin/absent");
	assert_int_equal(later.vaddr, LEAF_A);
	finish(f);
}

TEST(only_return_addresses_are_moved_back)
{
	const uint64_t pcs[] = { COPYOUT, BIAS + AFTER_GIVE_UP,
		BIAS + AFTER_GIVE_UP };
	struct pmcimage_place places[nitems(pcs)];
	struct fixture f = start();

	pmcimage_locate_chain(pmcimage_view_at(f.timeline, 0, 5, 150), pcs,
	    nitems(pcs), places);
	assert_string_equal(name_of(places[0]), "copyout");
	assert_string_equal(name_of(places[1]), "after_give_up");
	assert_string_equal(name_of(places[2]), "give_up");
	assert_int_equal(pmcimage_info_of(places[0].image)->kind,
	    PMCIMAGE_KERNEL);
	finish(f);
}

RUN_TESTS(cmocka_unit_test(an_address_is_named_with_no_log),
    cmocka_unit_test(a_missing_image_tells_where_it_was_sought),
    cmocka_unit_test(a_pc_means_what_it_meant_at_its_time),
    cmocka_unit_test(only_return_addresses_are_moved_back))
