# shellcheck shell=sh
# --base, --fail-above and --ratio.
. "$TOP/tests/readers.sh"

# From 60% in leaf_a, 20% in leaf_b and 20% in parse, to half in each leaf.
regression() {
	leaves 1 600 200 200 | mklog >old
	leaves 1 1000 1000 | mklog >log
}

# hue NAME: of its first box in out.svg.
hue() {
	case $(of "$1" rect/@fill) in
	'#dcdcdc') echo grey ;;
	'#ff'*) echo red ;;
	*ff) echo blue ;;
	esac
}

test_the_table_has_changes_of_share_and_what_vanished() {
	regression
	graph --base old
	rows_are <<-END
		20.00% 200 50.00% 1000 +30.00 20.00% 50.00% +30.00 leaf_b
		20.00% 200 0.00% 0 -20.00 20.00% 0.00% -20.00 parse [vanished]
		60.00% 600 50.00% 1000 -10.00 60.00% 50.00% -10.00 leaf_a
		0.00% 0 0.00% 0 +0.00~ 100.00% 100.00% +0.00~ main
	END
	run 0 pmcgraph old --base log -r "$ROOT"
	has out 'parse [new]'
}

# Between two halves of 10,000 samples, three standard deviations are
# 3 * sqrt(2 * 0.25 / 10000), or 2.12 points.
test_noise_ends_at_three_standard_deviations() {
	leaves 1 5000 5000 | mklog >old
	leaves 1 5205 4795 | mklog >log
	graph --base old --fail-above 0
	has out '+2.05~'
	leaves 1 5220 4780 | mklog >log
	run 1 pmcgraph log -r "$ROOT" --base old --fail-above 0
	has out '+2.20 '
}

test_a_few_samples_prove_nothing() {
	leaves 1 3 0 | mklog >old
	leaves 1 0 3 | mklog >log
	graph --base old --fail-above 1
	has out '+100.00~'
}

test_the_gate_fails_above_its_figure_and_still_writes() {
	regression
	graph --base old --fail-above 30
	run 1 pmcgraph log -r "$ROOT" --base old --fail-above 29.9% -q -o out.svg
	has err 'leaf_b: self from 20.00% to 50.00% (+30.00)'
	lacks err leaf_a
	expect "$(hue leaf_b)" = red
	graph --base old --fail-above 1 --by process
}

test_the_gate_sees_growth_that_is_spread_over_callees() {
	leaves 1 1000 1000 | mklog >old
	{
		leaves 1 500 500
		echo 'callchain flags=1 pid=1 pcs=leaf_a,walk.2,main.3 count=500'
		echo 'callchain flags=1 pid=1 pcs=leaf_b,walk.2,main.3 count=500'
	} | mklog >log
	run 1 pmcgraph log -r "$ROOT" --base old --fail-above 10
	has err 'walk: total from 0.00% to 50.00%'
}

test_damage_outranks_the_gate() {
	regression
	damage old -480
	run 65 pmcgraph log -r "$ROOT" --base old --fail-above 1
	has err 'old: damaged'
}

test_the_flame_graph_is_red_and_blue_with_a_panel_for_what_vanished() {
	regression
	graph --base old -o out.svg
	expect "$(hue leaf_b) $(hue leaf_a) $(hue main) $(hue parse)" = 'red blue grey blue'
	expect "$(of leaf_b title | head -n 1)" = 'leaf_b (1000 samples, 50.00%; base 20.00%, +30.00 points)'
	expect "$(of parse title)" = 'parse (200 samples, 20.00% of the base; vanished)
self: 200 samples, 20.00%
vanished: only the base has this function'
	# 1180 pixels are 120%, and one goes to the gap.
	expect "$(of leaf_b rect/@width) $(of parse rect/@width)" = '490.67 195.67'
	expect "$(value "//*[@id='title']")" = 'log against old'
}

test_a_rare_stack_is_not_drawn_as_vanished_unless_a_function_is_gone() {
	leaves 1 20000 19978 22 | mklog >log
	{
		leaves 1 20000 19975
		echo 'callchain flags=1 pid=1 pcs=leaf_a,parse.2,main.1 count=4'
		echo 'callchain flags=1 pid=1 pcs=leaf_b,parse.2,main.1 count=20'
		echo 'callchain flags=1 pid=1 pcs=walk,main.3'
	} | mklog >old
	graph --base old -o out.svg
	has out.svg 'rare stacks with 0.01% of the base may be missing by chance'
	has out.svg 'vanished (21 samples'
	has out.svg 'walk (1 sample, 0.01% of the base; vanished'
}

test_folded_stacks_have_both_counts() {
	regression
	printf '%s\n' 'main;leaf_a 600 1000' 'main;leaf_b 200 1000' 'main;parse 200 0' |
		stacks_are --base old
}

test_another_build_is_matched_by_name() {
	leaves 1 3 1 | mklog >log
	mkdir -p before/opt
	cp "$ROOT/bin/pie-2m" before/opt/app
	mklog >old <<-END
		$(opening)
		procexec pid=7 dynaddr=0x9000000 text=/opt/app
		$(symbols /bin/pie-2m 0x9000000)
		callchain flags=1 pid=7 pcs=leaf_b,main count=5
	END
	printf '%s\n' 'main;leaf_a 0 3' 'main;leaf_b 5 1' | stacks_are --base old --base-root before
	graph --base old
	has err 'for the base, use --base-root and --base-kernel-dir instead of -r and -k'
}

test_the_base_does_not_borrow_the_new_kernel() {
	printf '%s\n' "$(opening)" "$(kernel)" 'callchain pcs=copyout' | mklog >log
	mkdir empty
	run 0 pmcgraph log -r empty -k "$ROOT/boot/kernel" --base log --base-root empty -f folded
	echo '[kernel] 1 1' | is out
	has err 'the base has no names for /boot/kernel/kernel'
	run 0 pmcgraph log -r empty -k "$ROOT/boot/kernel" --base log \
		--base-kernel-dir "$ROOT/boot/kernel" -f folded
	echo 'copyout 1 1' | is out
}

test_processes_are_matched_without_their_ids() {
	leaves 1 3 0 | mklog >log
	leaves 1 2 0 | sed 's/pid=1/pid=9/' | mklog >old
	echo 'pie;main;leaf_a 2 3' | stacks_are --base old --split process
}

test_filters_apply_to_both_and_bases_are_summed() {
	regression
	echo 'main;leaf_b 400 1000' | stacks_are --base old --base old --focus leaf_b
	has err 'left out of 2000 samples of base: 1600 by --focus leaf_b'
	run 65 pmcgraph old --base log -r "$ROOT" --focus parse
	has err 'log: has no samples that match'
}

test_a_base_of_another_event_is_refused_and_a_base_is_never_replaced() {
	regression
	leaves 1 1 1 | sed s/cycles/misses/ | mklog >other
	run 65 pmcgraph log --base other
	has err 'other: has no event cycles'
	cp old copy
	run 73 pmcgraph log --base old -o old
	cmp old copy
}

test_a_ratio_is_of_events_and_not_of_samples() {
	two_events | mklog >log
	graph --ratio cycles/instructions
	awk '/%  pie|[0-9~ ] pie/ { print $NF, $9, $10 }' out >ratios
	printf '%s\n' 'leaf_a 4 4' 'leaf_b 0.5 0.5' 'parse 1~ 1~' 'main - 1~' | is ratios
	has out 'The ratio of all events is 1;'
	graph --ratio cycles/instructions -o out.svg
	expect "$(hue leaf_a) $(hue leaf_b) $(hue parse)" = 'red blue grey'
	expect "$(of leaf_a title | head -n 1)" = 'leaf_a (400 samples, 50.00%; instructions 12.50%, ratio 4)'
}

test_a_ratio_needs_two_events_with_samples() {
	two_events | sed '/pmcid=1 pcs/d' | mklog >log
	run 65 pmcgraph log --ratio cycles/instructions
	has err 'has no samples of instructions'
	run 64 pmcgraph log --ratio cycles/cycles
	run 64 pmcgraph log --ratio cycles/misses
}
