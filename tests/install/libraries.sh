# shellcheck shell=sh disable=SC2119
# The installed libraries, and the examples as their readers would build them.
. "$TOP/tests/installing.sh"

# build COMPILER EXAMPLE LIBRARY [PKG-CONFIG-FLAG]: by the installed copy alone.
build() {
	flags=$(PKG_CONFIG_PATH=$PWD/usr/lib/pkgconfig:$PWD/usr/libdata/pkgconfig \
		pkg-config --cflags --libs ${4:+"$4"} "$3")
	# shellcheck disable=SC2086 # both have several words
	$1 -Wall -Wextra -Werror "usr/share/doc/pmckit/examples/$2" $flags \
		-Wl,-rpath,"$PWD/usr/lib" -o "${2%.*}"
}

# declared HEADER NAME: its functions, by their link names.
declared() {
	cc -E -P "$1" | grep -oE "$2_[a-z_]+\(" | tr -d '(' | sort -u
}

# constants HEADER: its own enumerators and macros.
constants() {
	grep -E '^(#define |	)PMC(LOG|IMAGE)?_' "$1" | grep -oE '^[^,=(/]*' |
		awk '{ print ($1 == "#define" ? $2 : $1) }' | sort -u
}

test_the_libraries_show_their_headers_names_and_no_other() {
	install_here
	for name in pmclog pmcimage; do
		header=usr/include/pmclog/$name.h
		{ declared $header $name && constants $header; } | sort >names
		has names ${name}_
		nm -D --defined-only usr/lib/lib$name.so | awk '$3 !~ /^(_|PMCKIT_)/ { print $3 }' >exported
		sed -n 's/@@PMCKIT_0\.[12]$//p' exported | sort | is names
		has_lines exported $(($(wc -l <names)))
		nm -g --defined-only usr/lib/lib$name.a | awk 'NF == 3 && $3 !~ /^_/ { print $3 }' |
			sort | is names
		readelf -d usr/lib/lib$name.so >dynamic
		matches dynamic "SONAME.*\[lib$name\.so\.1\]"
	done
}

test_libpmc_can_be_linked_too() {
	install_here
	nm -D --defined-only usr/lib/libpmclog.so | awk '{ print $3 }' |
		grep -E '^pmclog_(open|feed|read|close)(@|$)' >shared || true
	is shared </dev/null
}

test_the_libraries_never_print_or_exit() {
	install_here
	nm -u usr/lib/libpmclog.a usr/lib/libpmcimage.a | awk '{ print $2 }' >needed
	has needed snprintf
	grep -xE 'exit|_*(v?printf(_chk)?|puts|perror|v?errx?|v?warnx?|abort|assert(_fail)?|std(out|err)p?)' \
		needed >found || true
	is found </dev/null
}

test_every_function_is_in_its_manual_page() {
	install_here
	for name in pmclog pmcimage; do
		declared usr/include/pmclog/$name.h $name |
			sed -E 's/_stream_(open|feed|read|close)$/_\1/' | sort >names
		sed -nE "s/^\.(Fn|Fo) (${name}_[a-z_]*).*/\2/p" usr/share/man/man3/lib$name.3 | sort -u |
			is names
	done
}

# members FILE: the lines that declare members, after their structure's name, without comments.
members() {
	awk '/^struct pmc[a-z_]* \{/ && $2 !~ /^pmclog_ev(_|$)/ { name = $2; next }
	/^};/ { name = "" }
	{ sub(/[ 	]*\/\*.*/, ""); $1 = $1 }
	name != "" && /;$/ && !/^\*/ { print name ": " $0 }' "$1" | sort
}

test_every_member_is_in_its_manual_page() {
	for header in "$TOP/libpmclog/pmclog.h" "$TOP/libimage/pmcimage.h"; do
		members "$header" >declared
		has declared ': size_t size;'
		members "$TOP/docs/lib$(basename "$header" .h).3" | is declared
	done
}

test_the_manual_pages_open_with_a_program_that_works() {
	install_here
	for name in pmclog pmcimage; do
		sed -n '/^#include <err.h>/,/^}/{ s/\\e/\\/g; p; }' usr/share/man/man3/lib$name.3 \
			>usr/share/doc/pmckit/examples/$name.c
		build cc $name.c lib$name
	done
	{ opening time=5000000 && pie 7 /bin/pie 0x5000000 &&
		echo callchain time=6500000 flags=1 pid=7 cpu=2 pcs=leaf_a,main.4; } | mklog >log
	run 0 ./pmclog log
	echo '1.500000 s: cycles in pid 7 on CPU 2' | is out
	run 0 ./pmcimage log "$ROOT"
	echo '1.500000 s: cycles in pie, leaf_a' | is out
}

test_other_languages_find_the_macros_and_the_version() {
	needs python3
	install_here
	run 0 python3 - "$PWD/usr/lib/libpmcimage.so.1" <<-END
		import ctypes as c, sys
		lib = c.CDLL(sys.argv[1])
		for name in "PMCLOG_DEPTH_MAX PMCLOG_KERNEL_PID PMCLOG_TYPE_CALLCHAIN PMCIMAGE_LINES".split():
		    print(c.c_int64.in_dll(lib, name).value)
		print(c.string_at(c.addressof(c.c_char.in_dll(lib, "PMCLOG_UNIT_BYTES"))).decode())
		print(lib.PMC_ID_TO_CPU(0x301100), lib.pmclog_is_sample(c.byref(c.c_int(16))) & 1)
		number = lib.pmclog_library_version()
		print(number // 10000, number // 100 % 100, number % 100, sep=".")
	END
	printf '%s\n' 512 -1 16 2 bytes '3 1' "$(pmcgraph --version | sed 's/.* //')" | is out
}

test_the_headers_stand_alone_in_c99_and_c_plus_plus() {
	install_here
	for name in pmclog pmcimage; do
		echo "#include <pmclog/$name.h>" >source
		cc -std=gnu99 -pedantic -Wall -Wextra -Werror -Iusr/include -fsyntax-only -x c source
		c++ -std=c++11 -pedantic -Wall -Wextra -Werror -Iusr/include -fsyntax-only -x c++ source
	done
}

examples_work() {
	build cc execs.c libpmclog "$@"
	build cc topten.c libpmcimage "$@"
	build cc live.c libpmcimage "$@"
	build c++ frames.cc libpmcimage "$@"

	server | mklog >log
	run 0 ./execs <log
	is out <<-END
		pid 1 runs /bin/pie at 0x5000000
		49 samples in the kernel, 14 in user mode
	END
	run 0 ./topten log "$ROOT"
	awk '{ print $1, $2 }' out >rows
	printf '%s\n' '32 cpu_idle' '16 ithread_loop' '8 leaf_a' '4 leaf_b' '2 lib_inner' '1 copyout' |
		is rows
	{ opening time=0 step=0 && pie 1 /bin/pie 0x5000000 &&
		echo callchain time=900000 flags=1 pid=1 pcs=leaf_a step=400000 count=5 &&
		echo callchain time=1200000 flags=1 pid=1 pcs=leaf_b; } | mklog | run 0 ./live "$ROOT"
	is out <<-END
		0 1 cycles leaf_a
		1 1 cycles leaf_b
		1 2 cycles leaf_a
		2 2 cycles leaf_a
	END

	# The last byte of the call of leaf_b, which the tutorial finds in line 27.
	call=$(awk '$1 == "amd64/bin/pie" && $2 == "compute" && $3 == 2 { print $5 }' \
		"$TOP/testdata/roots/calls.txt")
	run 0 ./frames "$ROOT/bin/pie" "$(printf %x $((${call%+*} + 4)))" 0
	sed '1d; s, at .*/, at ,' out >frames.txt
	has frames.txt '  compute at app.c:28'
	has frames.txt '    inlines mix at'
	has frames.txt '    inlines scramble at'
	has frames.txt '0: unknown'
}

test_the_examples_with_shared_libraries() {
	install_here
	examples_work
	readelf -d topten >dynamic
	has dynamic libpmcimage.so.1
	expect "$(wc -l <usr/share/doc/pmckit/examples/topten.c)" -lt 30
	nm -u topten >needed
	lacks needed popen
}

test_the_examples_with_static_libraries() {
	install_here
	rm usr/lib/libpmc*.so*
	examples_work --static
}

test_the_top_ten_are_ten_and_of_one_event() {
	install_here
	build cc topten.c libpmcimage
	two_events | mklog >log
	run 0 ./topten log "$ROOT"
	awk '{ print $1, $2 }' out >rows
	printf '%s\n' '400 leaf_a' '300 leaf_b' '100 parse' | is rows
	run 0 ./topten "$DEMO" "$ROOT"
	has_lines out 10
	run 1 ./topten "$ROOT/bin/pie"
	has err 'not a hwpmc log'
}

test_python_gives_the_same_top_ten() {
	needs python3
	install_here
	build cc topten.c libpmcimage
	run 0 ./topten "$DEMO" "$ROOT"
	mv out expected
	script=usr/share/doc/pmckit/examples/topten.py
	lacks $script Structure
	export LD_LIBRARY_PATH="$PWD/usr/lib"
	run 0 python3 $script "$DEMO" "$ROOT"
	has_lines out 10
	is out <expected
	run 1 python3 $script "$ROOT/bin/pie"
	has err 'not a hwpmc log'
}
