# shellcheck shell=sh
# The table of top functions.

recursion() {
	mklog >log <<-END
		$(opening)
		$(pie 1 /bin/pie 0x5000000)
		callchain flags=1 pid=1 time=500000 pcs=leaf_a,walk,walk,main count=5
		callchain flags=1 pid=1 pcs=walk,walk,main count=2
		callchain flags=1 pid=1 time=2000000 cpu=5 pcs=leaf_b,main
	END
}

test_recursion_counts_once_in_a_total() {
	recursion
	run 0 pmcgraph log -r "$ROOT"
	is out <<-END
		cycles: 8 samples over 2.00 s on 2 CPUs

		  self%      self   total%     total  image  function
		 62.50%         5   62.50%         5  pie    leaf_a
		 25.00%         2   87.50%         7  pie    walk
		 12.50%         1   12.50%         1  pie    leaf_b
		  0.00%         0  100.00%         8  pie    main
	END
}

test_there_are_as_many_rows_as_asked_for_and_the_rest_add_up() {
	recursion
	run 0 pmcgraph log -r "$ROOT" --rows 1
	tail -n +4 out >rows
	is rows <<-END
		 62.50%         5   62.50%         5  pie    leaf_a
		 37.50%         3        -         -  -      [3 more]
	END
	run 0 pmcgraph "$DEMO" -r "$ROOT" --rows 4
	rows_are <<-END
		22.25% 890 22.25% 890 pie leaf_a
		15.25% 610 15.25% 610 kernel cpu_idle
		13.25% 530 13.25% 530 if_demo.ko demo_csum
		0.00% 0 53.50% 2140 pie _start
		49.25% 1970 - - - [20 more]
	END
	for rows in 2 3 7 20; do
		for other in --no-inferred "--base=$TOP/testdata/slower.pmclog.xz"; do
			run 0 pmcgraph "$DEMO" -r "$ROOT" --rows $rows "$other"
			expect "$(grep -c '^ *[0-9.]*% .*[^]]$\|\[new]$' out)" = $rows
		done
	done
}

test_with_no_clock_rate_there_are_no_seconds() {
	printf '%s\n' "$(opening tsc_freq=0)" 'callchain pcs=1 count=3' | mklog >log
	run 0 pmcgraph log
	has out 'cycles: 3 samples over 4000 ticks on 1 CPU'
}

test_by_line_each_call_has_its_own_row() {
	server | mklog >log
	graph --by line --pid 1
	rows_are <<-END
		66.67% 8 66.67% 8 pie leaf_a (app.c:8)
		33.33% 4 33.33% 4 pie leaf_b (app.c:9)
		0.00% 0 100.00% 12 pie main (app.c:45)
		0.00% 0 66.67% 8 pie compute (app.c:27)
		0.00% 0 33.33% 4 pie compute (app.c:28)
		0.00% 0 33.33% 4 pie mix (app.c:21)
		0.00% 0 33.33% 4 pie scramble (app.c:14)
	END
}

test_by_image_a_total_has_what_the_image_called() {
	server | mklog >log
	graph --by image
	rows_are <<-END
		77.78% 49 77.78% 49 /boot/kernel/kernel
		19.05% 12 23.81% 15 /bin/pie
		3.17% 2 4.76% 3 /lib/libwork.so.1
	END
}

# selves_by GRAIN
selves_by() {
	graph --by "$1"
	awk '/^ *[0-9.]+%/ { $1 = $3 = $4 = ""; $0 = $0; $1 = $1; print }' out >rows
	is rows
}

test_by_who_ran_and_where() {
	server | mklog >log
	printf '%s\n' '32 idle' '16 intr' '15 pie' | selves_by command
	printf '%s\n' '32 idle (pid 11)' '16 intr (pid 12)' '12 pie (pid 1)' '3 pie (pid 2)' |
		selves_by process
	selves_by thread <<-END
		32 idle (pid 11, tid 110)
		16 intr{irq7: demo0} (pid 12, tid 120)
		8 pie (pid 1, tid 10)
		4 pie (pid 1, tid 11)
		3 pie (pid 2, tid 20)
	END
	printf '%s\n' '48 CPU 0' '14 CPU 1' '1 CPU 2' | selves_by CPU
}

test_a_process_has_the_name_of_the_moment() {
	mklog >log <<-END
		$(opening)
		procexec pid=1 text=/bin/sh
		callchain flags=1 pid=1 pcs=1 count=2
		procexec pid=1 text=/bin/a\x1b[2J
		callchain flags=1 pid=1 pcs=1
	END
	printf '%s\n' '2 sh (pid 1)' '1 a\x1b[2J (pid 1)' | selves_by process
}

test_each_event_has_its_columns() {
	two_events | mklog >log
	graph
	has out 'cycles: 800 samples, instructions: 400 samples over'
	matches out '^  *cycles  *instructions$'
	rows_are <<-END
		50.00% 400 50.00% 400 12.50% 50 12.50% 50 pie leaf_a
		37.50% 300 37.50% 300 75.00% 300 75.00% 300 pie leaf_b
		12.50% 100 12.50% 100 12.50% 50 12.50% 50 pie parse
		0.00% 0 100.00% 800 0.00% 0 100.00% 400 pie main
	END
	graph --rows 2
	has out leaf_b
	lacks out parse
	graph -e instructions --by cpu
	echo '100.00% 400 100.00% 400 CPU 0' | rows_are
}

test_events_past_the_room_are_named_in_a_warning() {
	{
		opening
		for i in $(seq 17); do
			echo "pmcallocatedyn pmcid=$i event=$i text=e$i"
			echo "callchain pmcid=$i pcs=1 count=$i"
		done
	} | mklog >log
	graph
	has err '1 of its events are left out, because a view shows at most 16'
	has out 'e2: 2 samples over'
}
