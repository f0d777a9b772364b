# shellcheck shell=sh
# pmclog-stat -g and -M.

# FreeBSD's own gprof has other flags, reads only its machine's files, and has no -S.
if env gprof --version 2>/dev/null | grep -q GNU; then
	FLAT=-p GRAPH=-q
else
	FLAT=-l GRAPH=-L
fi

needs_gnu_gprof() {
	[ $FLAT = -p ] || skip "this gprof is not GNU's"
}

# flat_is GPROF-ARGUMENT...: the samples of each function that has any.
flat_is() {
	gprof -b $FLAT "$@" | awk -v each=1 '/^Each sample counts as/ { each = $5 }
		$1 ~ /^[0-9.]+$/ && $3 > 0 { sub(/ \[[0-9]+\]$/, ""); print $NF, $3 / each }' |
		sort >flat
	is flat
}

# words FILE OFFSET SIZE COUNT: numbers in hex, on a little-endian machine.
words() {
	od -A n -v -j "$2" -N "$(($3 * $4))" -t "x$3" "$1" | xargs | sed -E 's/(^| )0+([0-9a-f])/\1\2/g'
}

# known NAME ROOT
known() {
	[ "$2" = amd64 ] || needs_gnu_gprof
	ROOT=$TOP/testdata/roots/$2
	cp "$TOP/testdata/cases/$1.pmclog" log
	pmcstat -g
	for function in leaf_a parse; do
		awk -v name="$function" '$1 ~ ";" name "$" { sum += $2 }
			END { print name, sum }' "$TOP/testdata/cases/$1.folded"
	done | flat_is "$ROOT/bin/pie" ./*/pie.gmon
}

for case in 'pie amd64' 'i386 i386' 'arm64 arm64' 'powerpc64 powerpc64'; do
	# shellcheck disable=SC2086 # two words
	report "gprof has the true counts for ${case#* }" known $case
done

test_samples_are_weighted_by_their_rates() {
	{ leaves 1000 900 0 | mklog && leaves 100000 0 100 | mklog; } >log
	pmcstat -g
	printf '%s\n' 'leaf_a 9' 'leaf_b 100' | flat_is "$ROOT/bin/pie" cycles/pie.gmon
}

test_the_counters_of_an_event_share_a_file() {
	mkdir into
	two_cpus | mklog >log
	pmcstat -g -D into
	find into -type f | sort >files
	printf 'into/cycles/%s.gmon\n' libwork.so.1 pie | is files
	printf '%s\n' 'leaf_a 11' 'parse 4' | flat_is "$ROOT/bin/pie" into/cycles/pie.gmon
	echo 'lib_inner 1' | flat_is "$ROOT/lib/libwork.so.1" into/cycles/libwork.so.1.gmon
}

test_gprof_has_every_caller() {
	two_cpus | mklog >log
	pmcstat -g
	gprof -b $GRAPH "$ROOT/bin/pie" cycles/pie.gmon | tr -s ' ' >graph
	has graph ' 5/11 walk'
	has graph ' 4/11 parse'
	has graph ' 2/11 compute'
	has graph ' 9/9 main'
}

# .text starts at 0x1350, and .plt ends at 0x1550.
test_a_file_has_a_header_buckets_and_arcs() {
	mklog >log <<-END
		$(opening)
		$(pie 1 /bin/pie 0x5000000)
		callchain flags=1 pid=1 pcs=leaf_a,walk.2 count=3
		callchain flags=1 pid=1 pcs=leaf_a+3
	END
	file=cycles/pie.gmon
	pmcstat -g
	expect "$(words $file 0 8 2) $(words $file 16 4 6)" = '1350 1550 128 51879 0 0 0 0'
	expect "$(words $file 40 2 3) $(words $file 296 8 3)" = '0 4 0 13f0 1350 3'
	expect "$(wc -c <$file)" -eq 320
	pmcstat -g -e -z 1
	expect "$(words $file 16 4 4) $(words $file 40 8 3)" = '428 51879 0 40 0 4 0'
	expect "$(wc -c <$file)" -eq 1064
}

test_the_span_has_every_leaf_and_no_arc_leaves_the_image() {
	mklog >log <<-END
		$(opening)
		$(pie 1 /bin/pie 0x5000000)
		$(library 1 /lib/libwork.so.1 0x7000000)
		callchain flags=1 pid=1 pcs=0x5001340,lib_work.1 count=2
	END
	pmcstat -g
	expect "$(words cycles/pie.gmon 0 8 2) $(words cycles/pie.gmon 40 2 2)" = '1340 1550 2 0'
	expect "$(wc -c <cycles/pie.gmon)" -eq $((40 + 0x210 / 2))
}

test_a_bucket_is_halved_while_two_functions_share_it() {
	ROOT=$TOP/testdata/roots/arm64
	for leaf in leaf_a leaf_b; do
		mklog >log <<-END
			$(opening cputype=0x600)
			$(pie 1 /bin/pie 0x5000000)
			callchain flags=1 pid=1 pcs=$leaf count=8
		END
		pmcstat -g
		echo "$leaf 8" | flat_is "$ROOT/bin/pie" cycles/pie.gmon
		# shellcheck disable=SC2046 # three numbers
		set -- $(words cycles/pie.gmon 0 8 2) $(words cycles/pie.gmon 16 4 1)
		echo $(((0x$2 - 0x$1) * 2 / (0x$3 - 40))) >>sizes
	done
	printf '%s\n' 32 16 | is sizes
}

test_a_full_counter_stays_full() {
	mklog >log <<-END
		$(opening)
		$(pie 1 /bin/pie 0x5000000)
		callchain flags=1 pid=1 pcs=leaf_a,main.4 count=65537
		closelog
	END
	pmcstat -g
	echo 'pmclog-stat: WARNING: profile "./cycles/pie.gmon" overflowed.' | is err
	echo 'leaf_a 65535' | flat_is "$ROOT/bin/pie" cycles/pie.gmon
	pmcstat -ge
	is err </dev/null
	expect "$(words cycles/pie.gmon 48 8 1)" = 10001
}

test_a_module_with_several_sections_needs_its_symbols() {
	module=boot/kernel/if_demo.ko
	mklog >log <<-END
		$(opening)
		map_in pid=-1 start=0xffffffff82000000 text=/$module
		callchain pcs=0xffffffff82000004
		callchain pcs=0xffffffff82000074 count=2
		callchain pcs=0xffffffff820000c4 count=4
		closelog
	END
	pmcstat -g
	has err 'use --gmon-symbols and gprof -S'
	pmcstat -g --gmon-symbols
	is err </dev/null
	needs_gnu_gprof
	printf '%s\n' 'demo_csum 4' 'demo_reset 2' 'demo_rx 1' |
		flat_is -S cycles/if_demo.ko.gmon.sym "$ROOT/$module" cycles/if_demo.ko.gmon
}

# Without the flag that makes it code, .text is data that precedes .text.cold.
test_a_module_with_one_section_has_that_at_0() {
	mkdir root
	objcopy --set-section-flags .text=alloc,contents,data \
		--set-section-flags .text.hot=alloc,contents,data \
		"$ROOT/boot/kernel/if_demo.ko" root/one.ko
	mklog >log <<-END
		$(opening)
		map_in pid=-1 start=0xffffffff82000000 text=/one.ko
		callchain pcs=0xffffffff82000074 count=2
		closelog
	END
	ROOT=root
	pmcstat -g
	is err </dev/null
	expect "$(words cycles/one.ko.gmon 0 8 2) $(words cycles/one.ko.gmon 40 2 2)" = '0 28 0 2'
}

test_the_map_has_every_image_and_namesakes_are_numbered() {
	mkdir -p root/a root/b root/z
	for copy in z/pie a/pie~001 b/pie; do
		cp "$ROOT/bin/static-pie" "root/$copy"
	done
	mklog >log <<-END
		$(opening)
		pmcallocatedyn pmcid=0x100000 event=0x3c text=cycles
		$(symbols /bin/static-pie 0x5000000)
		procexec pid=1 dynaddr=0x5000000 text=/z/pie
		procexec pid=2 dynaddr=0x5000000 text=/a/pie~001
		procexec pid=3 dynaddr=0x5000000 text=/b/pie
		procexec pid=4 text=/bin/absent
		callchain flags=1 pid=1 pcs=leaf_a
		callchain flags=1 pid=3 pcs=leaf_a count=2
		callchain flags=1 pid=3 pmcid=0x100000 pcs=leaf_a count=3
	END
	ROOT=root
	pmcstat -g -M map
	is map <<-END
		MAP:
		 "/a/pie~001" => "pie~001.gmon"
		 "/b/pie" => "pie~002.gmon" cycles/2 cycles/3
		 "/bin/absent" => "absent.gmon"
		 "/z/pie" => "pie.gmon" cycles/1
	END
	echo 'leaf_a 5' | flat_is root/b/pie cycles/pie~002.gmon
	pmcstat -g -q -M -
	is out <map
	pmcstat -g -v
	sed '/^CONVERSION/,$d' out | is map
	pmcstat -G graph -M map
	echo MAP: | is map
}

test_an_event_name_cannot_lead_out_of_the_directory() {
	mkdir -p a/b
	mklog >log <<-END
		initialize cputype=0x98
		pmcallocatedyn text=..
		pmcallocatedyn pmcid=1 text=../x\x0a%
		$(pie 1 /bin/pie 0x5000000)
		callchain flags=1 pid=1 pcs=leaf_a count=2 stride=1
		callchain flags=1 pid=1 pmcid=1 pcs=leaf_a
	END
	pmcstat -g -D a/b
	find a -type f | sort >files
	printf '%s\n' 'a/b/%2E%2E/pie.gmon' 'a/b/..%2Fx%0A%25/pie.gmon' | is files
}

test_a_histogram_past_the_limit_is_refused() {
	mkdir -p root/bin
	cp "$ROOT/bin/pie" root/bin
	headers=$(readelf -h root/bin/pie | awk '/Start of section/ { print $5 }')
	plt=$(readelf -SW root/bin/pie | sed -n 's/^ *\[ *\([0-9]*\)\] \.plt .*/\1/p')
	printf '\220' | overwrite root/bin/pie $((headers + plt * 64 + 19)) # at 0x9000xxxx
	two_cpus | mklog >log
	run 65 pmclog-stat -R log -r root -g
	has err 'root/bin/pie: its code needs a histogram of more than 1 GiB'
	expect ! -e cycles
}
