# shellcheck shell=sh
# A debug file names its image when the image's own file is missing.

# debug_of FILE DEBUG: for a 64-bit file. As FreeBSD's, it has no program headers.
debug_of() {
	mkdir -p "$(dirname "$2")"
	llvm-objcopy --only-keep-debug "$1" "$2"
	[ -n "${KEEP_HEADERS:-}" ] || printf '\0\0' | overwrite "$2" 56
}

# debug_root MACHINE PATH...: the directory dbg, like kernel-dbg.txz or base-dbg.txz.
debug_root() {
	needs llvm-objcopy
	machine=$1
	shift
	for path; do
		debug_of "$TOP/testdata/roots/$machine$path" "dbg/usr/lib/debug$path.debug"
	done
}

# named_alone CASE MACHINE PATH...
named_alone() {
	log=$TOP/testdata/cases/$1.pmclog case=$1
	shift
	debug_root "$@"
	tar -czf dbg.tgz -C dbg .
	run 0 pmclog-archive "$log" -r dbg -o packed.tgz
	for input in "$log -r dbg" "$log -r dbg.tgz" packed.tgz; do
		# shellcheck disable=SC2086 # a log and its options
		run 0 pmcgraph $input -f folded
		are_those_of "$case" <out
	done
}

with_headers() {
	KEEP_HEADERS=1
	"$@"
}

BASE='/libexec/ld-elf.so.1 /lib/libwork.so.1'
# shellcheck disable=SC2086 # a list of paths
{
	report "a kernel and its modules" named_alone kernel-modules amd64 /boot/kernel/kernel \
		/boot/kernel/if_demo.ko /boot/modules/if_port.ko
	report "a module with many sections" named_alone module-inlines amd64 /boot/kernel/kernel \
		/boot/kernel/inlined.ko
	report "a PIE, its rtld and a library" named_alone pie amd64 /bin/pie $BASE
	report "with program headers" with_headers named_alone pie amd64 /bin/pie $BASE
	report "a program at a fixed address" named_alone pde amd64 /bin/pde $BASE
	report "code in one segment with data" named_alone gnu-layout amd64 /bin/pie-bfd \
		/lib/libgnu.so $BASE
	report "a log of ABI 9" named_alone abi9 amd64 /bin/pie /bin/pde /bin/static /bin/static-pie \
		/boot/kernel/kernel $BASE
	report "arm64" named_alone arm64 arm64 /bin/pie /boot/kernel/kernel /boot/kernel/if_demo.ko $BASE
}

in_kernel() {
	printf '%s\n' "$(opening)" "$@" "$(kernel)" 'callchain pcs=copyout,sys_read.1' | mklog >log
}

test_the_directory_in_which_a_kernel_was_built_serves() {
	debug_root amd64 /boot/kernel/kernel
	in_kernel
	mkdir empty
	for option in -k --debug-dir; do
		run 0 pmcgraph log -f folded -r empty "$option" dbg/usr/lib/debug/boot/kernel
		echo 'sys_read;copyout 1' | is out
	done
}

test_it_gives_lines_but_no_code() {
	debug_root amd64 /boot/kernel/kernel
	in_kernel
	run 0 pmcgraph log -r dbg --annotate '^sys_read$' --asm --source-dir "$TOP/testdata/roots/source"
	has out 'copyout('
}

test_another_build_id_is_refused() {
	debug_root amd64 /boot/kernel/kernel
	in_kernel "$(note build-id=0123456789 /boot/kernel/kernel)"
	run 0 pmcgraph log -f folded -r dbg
	lacks out copyout
}

test_a_library_whose_segments_cannot_be_told_gives_no_names() {
	debug_root amd64 /lib/libtwo.so
	run 0 pmcgraph "$TOP/testdata/cases/two-segments.pmclog" -f folded -r dbg
	lacks out two_
}

# built PADDING: a program whose 60 functions call leaf(), after so many bytes.
built() {
	{
		printf '%s\n' "void pad(void) { __asm__(\".space $1\"); }" 'volatile int sink;' 'void leaf(void) { }'
		for i in $(seq 60); do
			printf 'void f%d(void) {\nleaf();\nsink += sink * %d;\n}\n' "$i" "$i"
		done
		echo 'int main(void) { return 0; }'
	} >app.c
	cc -gdwarf-4 -fPIE -pie app.c -o app
	debug_of app dbg/usr/lib/debug/bin/app.debug
}

test_the_line_table_tells_another_build() {
	needs llvm-objcopy
	needs llvm-objdump
	[ "$(uname -m)" = x86_64 ] || [ "$(uname -m)" = amd64 ] || skip_even_in_ci "the log is of amd64"
	built 1
	leaf=$(nm app | awk '$3 == "leaf" { print $1 }')
	{
		printf '%s\n' "$(opening)" 'procexec pid=1 dynaddr=0x5000000 text=/bin/app'
		llvm-objdump -d --no-show-raw-insn app | awk -v leaf="0x5000000+0x$leaf" '
			after { sub(":", "", $1); print "callchain flags=1 pid=1 pcs=" leaf ",0x5000000+0x" $1 "," leaf "+1" }
			{ after = /call.*<leaf>/ }'
	} | mklog >log
	run 0 pmcgraph log -f folded -r dbg
	has out 'f60;leaf 1'
	built 4
	run 0 pmcgraph log -f folded -r dbg
	lacks out leaf
	has err app.debug
}
