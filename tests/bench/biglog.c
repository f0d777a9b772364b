/*
 * biglog kernel|build SAMPLES ROOT PATH > LOG: writes a large log of the ELF
 * file at PATH under ROOT. The same arguments give the same bytes.
 *
 * A kernel's log has few stacks, and a few hot addresses in each function. That
 * of a build machine has many stacks, leaves anywhere, and short processes.
 * Chains follow the file's calls, and leaves are its instructions.
 */
#include <err.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

#include "libimage/code/machinecode.h"
#include "libpmclog/support/array.h"

#include "pmcimage.h"

#define CPUS 64
#define ALIVE 64   /* processes at a time */
#define LIFE 200   /* samples between the starts of two */
#define BURST 1000 /* samples in a CPU's buffer */
#define DEPTH_MAX 32
#define STEPS_MAX 200 /* of the walk to one stack */
#define FIRST_PID 1000

struct shape {
	bool is_kernel;
	uint32_t stacks, least_depth, most_depth, leaves;
};

static const struct shape kernel = { true, 2000, 6, 18, 12 };
static const struct shape build = { false, 200000, 10, DEPTH_MAX, UINT32_MAX };

struct routine {
	struct function_bounds bounds;
	const struct function *code;
};

struct stack {
	uint32_t depth;
	/* Root first. The last address is each sample's own. */
	uint64_t pcs[DEPTH_MAX];
	const struct routine *routines[DEPTH_MAX];
};

static struct pmclog_writer *writer;
static struct routine *routines;
static size_t routine_count;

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
list_routines(struct pmcimage *image, const struct pmcimage_code *code)
{
	bool no_memory = false;

	for (uint64_t at = code->start; at < code->end; at++) {
		struct routine routine = { .bounds = machine_code_bounds(image,
					       at, &no_memory) };

		routine.code = machine_code_function(image, routine.bounds,
		    &no_memory);
		if (!routine.code->is_decoded || routine.code->is_trampoline)
			continue;
		no_memory |= !ARRAY_ADD(routines, routine_count, &routine);
		at = routine.bounds.end - 1;
	}
	if (no_memory)
		errx(1, "out of memory");
}

/* What a call may go to, or NULL if it leaves the file. */
static const struct routine *
callee_of(const struct function_exit *call)
{
	size_t at;

	if (call->target.kind == TARGET_INDIRECT)
		return (&routines[random_below(routine_count)]);
	BISECT(at, 0, routine_count,
	    routines[at].bounds.start < call->target.vaddr);
	return (at < routine_count &&
		    routines[at].bounds.start == call->target.vaddr ?
		&routines[at] :
		NULL);
}

/* An instruction among the first `choices` bytes of a routine. */
static uint64_t
address_in(const struct routine *routine, uint32_t choices)
{
	uint64_t at = random_below(MIN(routine->bounds.end -
		routine->bounds.start,
	    choices));

	while ((routine->code->bytes[at] & BYTE_STARTS_INSTRUCTION) == 0)
		at--;
	return (routine->bounds.start + at);
}

/* Takes a random call from the top of a stack, or steps back from a dead end.
 */
static void
step(struct stack *stack)
{
	const struct function *code = stack->routines[stack->depth - 1]->code;

	for (size_t i = 0; i < code->exit_count; i++) {
		const struct function_exit *call =
		    &code->exits[random_below(code->exit_count)];
		const struct routine *callee = call->is_call ? callee_of(call) :
							       NULL;

		if (callee != NULL) {
			stack->pcs[stack->depth - 1] = call->end;
			stack->routines[stack->depth++] = callee;
			return;
		}
	}
	stack->depth -= 1 + random_below(MIN(stack->depth, 3));
	if (stack->depth == 0)
		stack->routines[stack->depth++] =
		    &routines[random_below(routine_count)];
}

/* Each starts as an earlier one without its innermost two frames. */
static struct stack *
make_stacks(const struct shape *shape)
{
	struct stack *all = some(array_new(shape->stacks, sizeof(*all)));

	all[0] = (struct stack){ .depth = 1, .routines = { routines } };
	for (uint32_t i = 0; i < shape->stacks; i++) {
		uint32_t depth = shape->least_depth +
		    random_below(1 + shape->most_depth - shape->least_depth);
		struct stack stack = all[random_below(i)];

		stack.depth = MAX(MIN(stack.depth, depth), 3) - 2;
		for (int steps = 0; steps < STEPS_MAX && stack.depth < depth;
		     steps++)
			step(&stack);
		all[i] = stack;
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
		const struct stack *stack = some_stack(all, shape->stacks);
		uint32_t top = stack->depth - 1;
		uint64_t pcs[DEPTH_MAX];
		uint32_t cpu = i / BURST % CPUS, latest = i / LIFE;
		int32_t pid = 0;

		if (!shape->is_kernel) {
			if (i % LIFE == 0)
				start_process(FIRST_PID + latest, path, is_pie);
			pid = FIRST_PID + latest -
			    random_below(MIN(latest + 1, ALIVE));
		}
		pcs[0] = bias_of(pid, is_pie) +
		    address_in(stack->routines[top], shape->leaves);
		for (uint32_t j = 1; j <= top; j++)
			pcs[j] = bias_of(pid, is_pie) + stack->pcs[top - j];
		put((struct pmclog_record){ .type = PMCLOG_TYPE_CALLCHAIN,
		    .pid = pid,
		    .tid = 100000 + pid,
		    .pmcid = cpu << 20,
		    .cpu = cpu,
		    .flags = shape->is_kernel ? 0 : PMCLOG_SAMPLE_USER,
		    .pcs = pcs,
		    .depth = stack->depth });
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
		list_routines(image, &code);
	if (routine_count == 0)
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
	free(routines);
	pmcimage_set_free(set);
	return (0);
}
