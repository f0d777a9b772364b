# shellcheck shell=sh
# Names from each kind of debug information, and from each linker's stubs.
KINDS=$TOP/testdata/toolchains

# use CASE: its log is the file log, and a copy of its root the directory root.
use() {
	case=$1
	cp "$KINDS/$case/$case.pmclog" log
	cp -R "$KINDS/$case/root" root
	ROOT=root
}

# is_named [OPTION]...
is_named() {
	stacks_are "$@" <"$KINDS/$case/$case.folded"
	lacks err 'are missing'
}

named() {
	use "$1"
	is_named
}

named_by_dwarf_5() {
	needs_dwarf_5
	named "$1"
}

for kind in clang18-mangling minidebuginfo signal-frame thinlto-suffix unit-without-range; do
	report $kind named $kind
done
for kind in dwz-shared icf-mixed split-dwarf; do
	report $kind named_by_dwarf_5 $kind
done

test_a_hash_of_thinlto_is_no_regression() {
	use thinlto-suffix
	graph --base "$KINDS/$case/base.pmclog" --base-root root/old --fail-above 5
	matches out ' +0.00~ *scale$'
}

test_two_inlined_lambdas_stay_two() {
	needs_dwarf_5
	use gcc-lambdas
	printf '_start;_start::{lambda#%s}::operator() %s\n' 1 90 2 10 | stacks_are
}

test_a_dwo_file_or_a_package_alone_is_enough() {
	needs_dwarf_5
	use split-dwarf
	mkdir elsewhere
	mv root/bin/work.dwp .
	is_named
	mv root/bin/work.dwo elsewhere
	is_named --debug-dir elsewhere
	mv work.dwp root/bin
	is_named
}

# lacks_link CASE NAME FILE...
lacks_link() {
	needs_dwarf_5
	use "$1"
	name=$2
	shift 2
	rm "$@"
	echo 'work 60' | stacks_are
	has err "its DWARF refers to $name, which was not found"
	cp "$FORMS/debug/gcc5.debug" "$1"
	echo 'work 60' | stacks_are
	has err "$1 is damaged or of another build"
}

report "a .dwo file is missing or wrong" \
	lacks_link split-dwarf work.dwo root/bin/work.dwo root/bin/work.dwp
report "the file of dwz is missing or wrong" \
	lacks_link dwz-shared /usr/lib/debug/.dwz/common root/usr/lib/debug/.dwz/common

archived() {
	needs_dwarf_5
	use "$1"
	run 0 pmclog-archive log -r root -o archive.tar
	rm -r root
	run 0 pmcgraph archive.tar -f folded
	sort out >stacks
	sort "$KINDS/$case/$case.folded" | is stacks
}

report "an archive has the split DWARF" archived split-dwarf
report "an archive has the file of dwz" archived dwz-shared

test_a_file_with_no_section_headers_has_its_dynamic_symbols() {
	needs llvm-objcopy
	printf '0x%s\n' "$(nm "$FORMS/lib/plt-lld.so" | awk '$3 == "to_beta" { print $1 }')" \
		"$(awk '$1 ~ /plt-lld/ && $2 == "to_beta" { print substr($4, 3) }' \
			"$TOP/testdata/roots/calls.txt")" >addresses
	llvm-objcopy --strip-sections "$FORMS/lib/plt-lld.so" bare.so
	symbolize bare.so <addresses | grep -v '^??\|^$' >names
	printf '%s\n' to_beta beta@plt | is names
}

# go_program: see go-table/table.s.
go_program() {
	cp -R "$KINDS/go-table/root" root
	# shellcheck disable=SC2034 # stacks_are reads it
	ROOT=root
	mklog >log <<-END
		$(opening)
		procexec pid=1 text=/bin/app
		callchain flags=1 pid=1 pcs=0x10008 count=3
		callchain flags=1 pid=1 pcs=0x10018 count=2
		callchain flags=1 pid=1 pcs=0x10020
	END
}

test_a_stripped_go_program_has_inlined_calls_and_lines() {
	go_program
	printf '%s\n' 'main.work;main.mix 3' 'main.work 2' 'main.main 1' | stacks_are
	printf '%s\n' 'main.work (main.go:10);main.mix (main.go:5) 3' 'main.work (main.go:12) 2' \
		'main.main (main.go:20) 1' | stacks_are --lines
}

test_a_damaged_go_table_is_reported() {
	go_program
	damage root/bin/app $((0x$(readelf -SW root/bin/app |
		sed -n 's/.*\.gopclntab *PROGBITS *[0-9a-f]* \([0-9a-f]*\).*/\1/p')))
	graph -f folded
	lacks out main.
	has err 'is a Go program whose table of functions is damaged'
}

# linked_by LINKER FLAG...: each call in a function to_NAME leads to NAME@plt, and no
# byte of a PLT lacks a name.
linked_by() {
	[ "$(uname -sm)" = 'Linux x86_64' ] || skip_even_in_ci "these linkers are Linux's"
	needs "ld.$1"
	linker=$1
	shift
	printf 'int %s(void) { return 0; }\n' alpha beta gamma_ _start >rest.c
	case $* in *-static*) set -- "$@" rest.c ;; esac
	cc -O1 -fPIC -nostdlib -fuse-ld="$linker" "$@" "$TOP/testdata/roots/source/forms/stubs.c" -o file
	objdump -d file | awk '/^[0-9a-f]+ </ { name = $2 }
		/call/ && name ~ /^<to_/ { print substr(name, 5, length(name) - 6), "0x" $(NF - 1) }' >calls
	has_lines calls 4
	while read -r name vaddr; do
		case $*.$name in *-static*.chosen | *-shared*) name=$name@plt ;; esac
		expect "$(echo "$vaddr" | symbolize file | head -n 1)" = "$name"
	done <calls
	readelf -SW file | sed 's/^.*\] *//' | awk '$1 ~ /^\.i?plt/ { print $3, $5 }' |
		while read -r start size; do
			seq $((0x$start)) $((0x$start + 0x$size - 1))
		done | xargs printf '%x\n' | symbolize file >names
	expect "$(grep -cx '??' names)" = 0
}

for linker in bfd gold lld mold; do
	report "stubs of $linker, bound lazily" linked_by $linker -shared
	report "stubs of $linker, bound at once" linked_by $linker -shared -Wl,-z,now -fcf-protection
	report "stubs of $linker, in a static program" linked_by $linker -static
done

# long_names: three methods of a class, and one of them for another type.
long_names() {
	class='company::storage::engine::ConcurrentIndex<std::__1::basic_string<char, std::__1::char_traits<char>, std::__1::allocator<char>>'
	printf '%s\n' "9000000 10 $class, Apple>::insert" "9000010 10 $class, Apple>::erase" \
		"9000020 10 $class, Apple>::find" "9000030 10 $class, Pear>::find" >perf-7.map
	printf '%s\n' "$(opening)" 'procexec pid=7 text=/bin/absent' \
		'callchain flags=1 pid=7 pcs=0x9000000 count=4 stride=16' | mklog >log
}

test_long_names_fit_each_view_and_stay_apart() {
	long_names
	for format in top tree; do
		graph --jit-dir . -f $format
		expect "$(awk 'length > 132' out)" = ''
		matches out 'ConcurrentIndex<\.\.>::insert$\|, Apple>::insert$'
		matches out 'Pear.*>::find$'
		graph --jit-dir . -f $format --full-names
		has out "$class, Apple>::erase"
	done
	graph --jit-dir . -f flame --width 600
	xmllint --xpath '//*[@data-box]/*[local-name() = "text"]/text()' out | sort >labels
	printf '%s\n' ..Apple..find ..Pear..find ..erase ..insert all | is labels
	graph --jit-dir . -f dot
	has out 'label="..storage::engine::ConcurrentIndex<..>::insert\n'
	has out "tooltip=\"$class, Apple>::insert"
	pmcstat --jit-dir . -T
	has out ' ..ConcurrentIndex<..>::insert'
	has out ' ..Pear..find'
	pmcstat --jit-dir . -T --full-names
	has out "$class, Apple>::erase"
}
