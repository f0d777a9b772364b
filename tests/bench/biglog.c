/*
 * biglog kernel|build SAMPLES ROOT PATH > LOG: writes a large log of the ELF
 * file at PATH under ROOT. The same arguments give the same bytes.
 *
 * A kernel's log has few stacks, and a few hot addresses in each function. That
 * of a build machine has many stacks, leaves anywhere, and short processes.
 */
#include <err.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

#include "compat/array.h"

#include "pmcimage.h"

#define CPUS 64
#define ALIVE 64   /* processes at a time */
#define LIFE 200   /* samples between the starts of two */
#define BURST 1000 /* samples in a CPU's buffer */
#define DEPTH_MAX 32
#define FIRST_PID 1000

struct shape {
	bool is_kernel;
	uint32_t stacks, least_depth, most_depth, leaves;
};

static const struct shape kernel = { true, 2000, 6, 18, 4 };
static const struct shape build = { false, 200000, 10, DEPTH_MAX, UINT32_MAX };

struct stack {
	const struct pmcimage_symbol *leaf;
	uint32_t depth;
	uint64_t pcs[DEPTH_MAX]; /* the first is a sample's own */
};

static struct pmclog_writer *writer;
static struct pmcimage_symbol *functions;
static size_t function_count;

static uint32_t
random_below(uint64_t limit)
{
	static uint64_t seed = 1;

	seed = seed * 6364136223846793005U + 1442695040888963407U;
	return ((seed >> 32) * limit >> 32);
}

static void *
some(void *memory)
{
	if (memory == NULL)
		err(1, NULL);
	return (memory);
}

static void
put(struct pmclog_record record)
{
	static uint64_t time;

	record.time = time += 1000;
	if (pmclog_writer_put(writer, &record) != 0)
		err(1, "standard output");
}

static void
list_functions(struct pmcimage *image, const struct pmcimage_code *code)
{
	struct pmcimage_symbol symbol;

	for (uint64_t at = code->start; at < code->end; at++) {
		if (pmcimage_symbol_at(image, at, &symbol) != 1)
			continue;
		functions = some(array_room(functions, function_count,
		    sizeof(symbol)));
		functions[function_count++] = symbol;
		at = symbol.end - 1;
	}
}

static const struct pmcimage_symbol *
some_function(void)
{
	return (&functions[random_below(function_count)]);
}

static uint64_t
address_in(const struct pmcimage_symbol *function, uint32_t choices)
{
	return (function->start +
	    random_below(LEAST(function->end - function->start, choices)));
}

/* Each shares all callers with an earlier one, or all but the innermost two. */
static struct stack *
make_stacks(const struct shape *shape)
{
	struct stack *all = some(array_new(shape->stacks, sizeof(*all)));

	for (uint32_t i = 0; i < shape->stacks; i++) {
		const struct stack *model = &all[random_below(i)];
		uint32_t depth = shape->least_depth +
		    random_below(1 + shape->most_depth - shape->least_depth);
		uint32_t shared = i == 0 ? 0 : LEAST(model->depth, depth) - 2;

		all[i].leaf = some_function();
		all[i].depth = depth;
		for (uint32_t up = 1; up < depth; up++)
			all[i].pcs[depth - up] = up <= shared ?
			    model->pcs[model->depth - up] :
			    address_in(some_function(), UINT32_MAX) + 1;
	}
	return (all);
}

/* As by Zipf's law, a stack is about as frequent as 1 over its rank. */
static const struct stack *
some_stack(const struct stack *all, uint32_t count)
{
	return (&all[(uint32_t)pow(count, random_below(1 << 30) / 0x1p30) - 1]);
}

static uint64_t
bias_of(int32_t pid, bool is_pie)
{
	return (is_pie ? (uint64_t)pid << 30 : 0);
}

static void
start_process(int32_t pid, const char *path, bool is_pie)
{
	if (pid >= FIRST_PID + ALIVE)
		put((struct pmclog_record){ .type = PMCLOG_TYPE_SYSEXIT,
		    .pid = pid - ALIVE });
	put((struct pmclog_record){ .type = PMCLOG_TYPE_PROCEXEC,
	    .pid = pid,
	    .dynaddr = bias_of(pid, is_pie),
	    .text = path });
}

static void
put_samples(const struct shape *shape, uint64_t count, const char *path,
    bool is_pie)
{
	struct stack *all = make_stacks(shape);

	for (uint64_t i = 0; i < count; i++) {
		struct stack stack = *some_stack(all, shape->stacks);
		uint32_t cpu = i / BURST % CPUS, latest = i / LIFE;
		int32_t pid = 0;

		if (!shape->is_kernel) {
			if (i % LIFE == 0)
				start_process(FIRST_PID + latest, path, is_pie);
			pid = FIRST_PID + latest -
			    random_below(LEAST(latest + 1, ALIVE));
		}
		stack.pcs[0] = address_in(stack.leaf, shape->leaves);
		for (uint32_t j = 0; j < stack.depth; j++)
			stack.pcs[j] += bias_of(pid, is_pie);
		put((struct pmclog_record){ .type = PMCLOG_TYPE_CALLCHAIN,
		    .pid = pid,
		    .tid = 100000 + pid,
		    .pmcid = cpu << 20,
		    .cpu = cpu,
		    .flags = shape->is_kernel ? 0 : PMCLOG_SAMPLE_USER,
		    .pcs = stack.pcs,
		    .depth = stack.depth });
	}
	free(all);
}

static void
put_opening(void)
{
	put((struct pmclog_record){ .type = PMCLOG_TYPE_INITIALIZE,
	    .cputype = 0x98,
	    .tsc_freq = 2000000000 });
	for (uint32_t cpu = 0; cpu < CPUS; cpu++)
		put((struct pmclog_record){ .type = PMCLOG_TYPE_PMCALLOCATEDYN,
		    .pmcid = cpu << 20,
		    .rate = 65536,
		    .text = "cycles" });
}

int
main(int argc, char **argv)
{
	struct pmcimage_set *set = some(pmcimage_set_new());
	struct pmcimage_code code;
	const struct shape *shape;
	struct pmcimage *image;

	if (argc != 5)
		errx(1, "usage: biglog kernel|build SAMPLES ROOT PATH > LOG");
	shape = strcmp(argv[1], "kernel") == 0 ? &kernel : &build;
	if (pmcimage_set_add_root(set, argv[3]) != 0)
		err(1, "%s", argv[3]);
	image = some(pmcimage_open(set, argv[4]));
	if (pmcimage_code_of(image, &code) == 1)
		list_functions(image, &code);
	if (function_count == 0)
		errx(1, "%s: has no functions", argv[4]);
	writer = some(pmclog_writer_new(STDOUT_FILENO,
	    (struct pmclog_format){ 10, 8, false }));
	put_opening();
	if (shape->is_kernel)
		put((struct pmclog_record){ .type = PMCLOG_TYPE_MAP_IN,
		    .pid = -1,
		    .start = code.lowest,
		    .text = argv[4] });
	put_samples(shape, strtoull(argv[2], NULL, 10), argv[4],
	    code.lowest == 0);
	if (pmclog_writer_close(writer) != 0)
		err(1, "standard output");
	free(functions);
	pmcimage_set_free(set);
	return (0);
}
