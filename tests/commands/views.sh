# shellcheck shell=sh
# For random logs under random filters, every view has the stacks of the story.
. "$TOP/tests/readers.sh"

# tell SEED: writes the log, and in "truth" a line for each callchain line: its
# count, pid, tid, CPU and stack.
tell() {
	awk -v seed="$1" '
	function pick(count) { seed = (seed * 16807 + 11) % 2147483647; return 1 + int(seed / 64) % count }
	function push(site, name) {
		name = site; sub(/\..*/, "", name)
		if (site == "compute.2") name = "compute;mix;scramble"
		if (site == "0x30") name = "[unknown]"
		pcs = site (pcs == "" ? "" : "," pcs); stack = (stack == "" ? "" : stack ";") name
	}
	BEGIN {
		callers = split("main.1 main.2 walk.1 walk.2 parse.1 compute.1 compute.2 lib_work.1", caller)
		leaves = split("leaf_a leaf_b walk parse lib_inner 0x30 copyout cpu_idle", leaf)
		for (lines = 10 + pick(60); lines > 0; lines--) {
			pcs = stack = ""; last = leaf[pick(leaves)]
			for (depth = pick(7) - 1; depth > 0; depth--) push(caller[pick(callers)])
			# The kernel is entered at an instruction, and not by a call.
			if (last == "copyout") { push("lib_work"); push("sys_read.1") }
			if (last == "cpu_idle") { pcs = stack = ""; push("fork_exit.1") }
			push(last)
			count = pick(9); pid = pick(2); tid = 10 * pid + pick(2); cpu = pick(3) - 1
			printf "callchain flags=%d pid=%d tid=%d cpu=%d count=%d pcs=%s\n",
			    (last != "copyout" && last != "cpu_idle"), pid, tid, cpu, count, pcs
			print count, pid, tid, cpu, stack >"truth"
		}
	}' >samples
	mklog >log <<-END
		$(opening)
		$(kernel)
		$(pie 1 /bin/pie 0x5000000)
		$(library 1 /lib/libwork.so.1 0x7000000)
		procfork pid=1 child=2
		$(cat samples)
	END
}

# sift BITS: sets $filters, and leaves in "kept" what they leave of the truth.
sift() {
	filters=''
	[ $(($1 & 1)) = 0 ] || filters="$filters --hide ^(walk|mix|leaf_b)$"
	[ $(($1 & 2)) = 0 ] || filters="$filters --focus ^(main|walk)$"
	[ $(($1 & 4)) = 0 ] || filters="$filters --ignore scramble"
	[ $(($1 & 8)) = 0 ] || filters="$filters --no-idle --cpu 0,2"
	awk -v bits="$1" 'function bit(value) { return int(bits / value) % 2 }
	bit(8) && ($4 == 1 || /cpu_idle/) || bit(4) && /scramble/ || bit(2) && !/main|walk/ { next }
	{
		depth = split($5, frames, ";"); $5 = ""
		for (i = 1; i <= depth; i++)
			if (!bit(1) || frames[i] !~ /^(walk|mix|leaf_b)$/) $5 = ($5 == "" ? "" : $5 ";") frames[i]
		if ($5 != "") print
	}' truth >kept
	awk '{ print $5, $1 }' kept | add_up >stacks
	scores_of_stacks <stacks >scores
}

# The chains are random, and follow no calls.
view() {
	# shellcheck disable=SC2086 # a word for each option
	run 0 pmcgraph log -r "$ROOT" --trust-files --no-inferred $filters "$@"
}

# for_all FUNCTION: with each mix of filters, on a log of its own.
for_all() {
	for seed in $(seq 0 15); do
		echo "seed $seed"
		tell $((seed + 1))
		sift "$seed"
		expect -s stacks
		"$1"
	done
}

agree_in_stacks() {
	view -f folded
	sort out | is stacks
	view -f tree --threshold 0
	stacks_of_tree <out | is stacks
	view -f flame
	stacks_of_flame <out | is stacks
	view -f firefox
	stacks_of_firefox <out | is stacks
}

test_the_views_of_stacks() {
	for_all agree_in_stacks
}

agree_in_scores() {
	view --rows 0
	scores_of_top 6 <out | is scores
	view --callers . --rows 0
	scores_of_sections <out | is scores
	view --annotate . --rows 0
	scores_of_sections <out | is scores
	view -f dot --threshold 0
	scores_of_dot <out | is scores
	view -f callgrind
	scores_of_callgrind out | is scores
}

test_the_views_of_functions() {
	for_all agree_in_scores
}

agree_with_pprof() {
	view -f pprof
	scores_of_pprof out | is scores
}

test_the_view_of_pprof() {
	needs_pprof
	for_all agree_with_pprof
}

# selves COLUMN: their sum, in the file out.
selves() {
	awk -v column="$1" '$1 ~ /^[0-9.]+%$/ { sum += $column } END { print sum }' out
}

agree_in_sums() {
	left=$(awk '{ sum += $1 } END { print sum }' kept)
	all=$(awk '{ sum += $1 } END { print sum }' truth)
	for grain in function line image command process thread cpu; do
		view --by $grain --rows 2
		expect "$(selves 2)" = "$left"
	done
	[ -z "$filters" ] || [ "$all" = "$(tr , '\n' <out |
		sed -n 's/.* \([0-9]*\) by --.*/\1/p' | awk -v sum="$left" '{ sum += $1 } END { print sum }')" ]
	view -f dot --nodes 3
	pruned=$(sed -n 's/.*(self: \([0-9]*\) .*/\1/p' out)
	expect "$left" = "$(scores_of_dot <out | awk -v sum="$pruned" '{ sum += $2 } END { print sum }')"
	view --base log --rows 2
	expect "$(selves 2) $(selves 4)" = "$left $left"
}

test_pruned_views_still_add_up() {
	for_all agree_in_sums
}

agree_when_turned() {
	view -f folded --split cpu,thread --reverse
	awk '{
		printf "CPU %d;pie (pid %d, tid %d)", $4, $2, $3
		for (i = split($5, frames, ";"); i > 0; i--) printf ";%s", frames[i]
		print "", $1
	}' kept | add_up >turned
	sort out | is turned
	view -f flame --split cpu,thread --reverse
	stacks_of_flame <out | is turned
	view -f tree --threshold 0 --split cpu,thread --reverse
	awk '$3 ~ /^[0-9.]+%$/ && $(NF - 1) == "CPU" { print "CPU", $NF, $4 }' out | sort >totals
	awk '{ print "CPU", $4, $1 }' kept | add_up | is totals
}

test_split_and_reversed_views() {
	for_all agree_when_turned
}

test_no_view_depends_on_the_threads() {
	tell 99
	for _ in $(seq 200); do cat log; done >long
	for view in '-f flame --split thread' '-f tree' '-f dot' '-f pprof' '-f firefox' '-f callgrind' \
		'--by process' '--callers .' '--annotate .' '--base log -f flame'; do
		# shellcheck disable=SC2086 # a word for each option
		for jobs in 1 5; do
			run 0 pmcgraph long log -r "$ROOT" --trust-files --no-idle $view --jobs $jobs
			mv out $jobs
		done
		cmp 1 5
	done
}
