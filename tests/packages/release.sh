# shellcheck shell=sh disable=SC2119
# Programs that were written for the last release, which is taken from git's history.
. "$TOP/tests/installing.sh"
RELEASE=58a4d13

# build_examples FOLDER HEADERS LIBRARIES
build_examples() {
	mkdir "$1"
	for example in execs.c topten.c frames.cc; do
		compiler=cc
		[ "$example" = "${example%.cc}" ] || compiler=c++
		# shellcheck disable=SC2086 # it has several words
		$compiler -Wall -Wextra -Werror "source/docs/examples/$example" $2 -L"$3" \
			-lpmcimage -lpmclog -o "$1/${example%.*}"
	done
}

# answers FOLDER LIBRARIES
answers() {
	LD_LIBRARY_PATH=$2 "$1/execs" <log
	LD_LIBRARY_PATH=$2 "$1/topten" log "$ROOT"
	LD_LIBRARY_PATH=$2 "$1/frames" "$ROOT/bin/pie" \
		"$(readelf -sW "$ROOT/bin/pie" | awk '$8 == "leaf_a" { print $2; exit }')"
}

test_its_examples_compile_and_its_binaries_run() {
	git -C "$TOP" archive $RELEASE >source.tar || skip_even_in_ci "there is no history"
	mkdir source
	tar -xf source.tar -C source
	make_in source CFLAGS=-O0 build/lib/libpmclog.so build/lib/libpmcimage.so
	install_here
	build_examples old "-Isource/libpmclog -Isource/libimage" source/build/lib
	build_examples new -Iusr/include/pmclog usr/lib
	server | mklog >log
	answers old source/build/lib >expected
	has expected '32 cpu_idle'
	has expected '  leaf_a at'
	answers old usr/lib | is expected
	answers new usr/lib | is expected

	nm -D --defined-only source/build/lib/libpmc*.so | awk '$3 ~ /^pmc/ { print $3 }' | sort >released
	nm -D --defined-only usr/lib/libpmclog.so usr/lib/libpmcimage.so |
		sed -n 's/.* \(pmc.*\)@@PMCKIT_0\.1$/\1/p' | sort | is released
}
