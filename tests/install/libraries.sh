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

# declared HEADER: its functions that are not inline, by their link names.
declared() {
	cc -E -P "$1" | tr '\n' ' ' | sed 's/static inline [^{]*{[^}]*}*//g' |
		grep -oE "$2_[a-z_]+\(" | tr -d '(' | sort -u
}

test_the_libraries_show_their_headers_names_and_no_other() {
	install_here
	for name in pmclog pmcimage; do
		declared usr/include/pmclog/$name.h $name >names
		has names ${name}_
		nm -D --defined-only usr/lib/lib$name.so | awk '$3 !~ /^_/ { print $3 }' | sort | is names
		nm -g --defined-only usr/lib/lib$name.a | awk 'NF == 3 && $3 !~ /^_/ { print $3 }' |
			sort | is names
		readelf -d usr/lib/lib$name.so >dynamic
		matches dynamic "SONAME.*\[lib$name\.so\.1\]"
	done
}

test_libpmc_can_be_linked_too() {
	install_here
	nm -D --defined-only usr/lib/libpmclog.so | awk '{ print $3 }' |
		grep -xE 'pmclog_(open|feed|read|close)' >shared || true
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
			grep -vxE 'pmclog_(is_sample|moment_of|moment_compare)' | is names
	done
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
	expect "$(wc -l <usr/share/doc/pmckit/examples/topten.c)" -lt 50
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
