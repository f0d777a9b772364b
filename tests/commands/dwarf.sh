# shellcheck shell=sh
# Inlined calls, files and lines. The lines are those of roots/source/forms.
ROOT=$FORMS

# parts NAME [ORIGINAL]: a sample in each of three functions that were called
# from inlined ones.
parts() {
	cold=work_cold.1 hot=work.1
	case ${2:-$1} in clang* | arm64) cold=work.2 ;; esac
	[ "$1" != arm64 ] || machine=cputype=0x600
	mklog >log <<-END
		$(opening "${machine:-}")
		$(form "$@")
		callchain flags=1 pid=1 pcs=complain,$cold,_start.1
		callchain flags=1 pid=1 pcs=$hot-1,_start.1 count=2
		callchain flags=1 pid=1 pcs=twin.2-1,_start.3 count=3
	END
}

has_all_parts() {
	parts "$@"
	stacks_are <<-END
		_start;work;grumble;complain 1
		_start;work;shared 2
		_start;twin;both 3
	END
	stacks_are --lines <<-END
		_start (parts.c:31);work (parts.c:21);grumble (parts.c:14);complain (parts.c:8) 1
		_start (parts.c:31);work (parts.c:22);shared (parts.h:9) 2
		_start (parts.c:31);twin (twin.c:12);both (twin.c:6) 3
	END
	lacks err warning
}

# An older libdwarf gives only the functions of DWARF 5, and a warning.
has_parts_of_dwarf_5() {
	if reads_dwarf_5; then
		has_all_parts "$@"
		return
	fi
	parts "$@"
	printf '%s\n' '_start;work;complain 1' '_start;work 2' '_start;twin 3' | stacks_are --lines
	has err "bin/$1 has DWARF 5, so its inlined calls and lines are missing: install libdwarf"
}

for form in gcc4 clang4 arm64; do
	report "$form" has_all_parts "$form"
done
for form in gcc5 gcc-lto clang5; do
	report "$form" has_parts_of_dwarf_5 "$form"
done
for form in zlib zlib-gnu zstd; do
	report "sections compressed with $form" has_parts_of_dwarf_5 "$form" gcc5
done
report "no .debug_aranges" has_all_parts no-aranges gcc4

test_without_inlines_a_line_is_that_of_the_outermost_call() {
	if reads_dwarf_5; then parts gcc5; else parts gcc4; fi
	stacks_are --no-inlines --lines <<-END
		_start (parts.c:31);work (parts.c:21);complain (parts.c:8) 1
		_start (parts.c:31);work (parts.c:22) 2
		_start (parts.c:31);twin (twin.c:12) 3
	END
}

test_a_cold_part_is_its_function_without_dwarf_too() {
	parts no-dwarf gcc5
	stacks_are --lines <<-END
		_start;work;complain 1
		_start;work 2
		_start;twin 3
	END
	run 0 pmcgraph log -r "$ROOT"
	expect "$(grep -c ' work' out)" = 1
}

# gcc's line program starts in file 1 without saying so.
test_a_function_from_a_header_has_that_file() {
	needs_dwarf_5
	printf '%s\n' "$(opening)" "$(form gcc5)" \
		'callchain flags=1 pid=1 pcs=0x50002a0' 'callchain flags=1 pid=1 pcs=0x5000330' |
		mklog >log
	echo 'from_header (parts.h:4) 2' | stacks_are --lines
}

# The linker left the DWARF of dead() at 0, where it would cover this padding.
test_discarded_code_names_nothing() {
	printf '%s\n' "$(opening)" "$(form gcc4)" 'callchain flags=1 pid=1 pcs=0x50002ac' |
		mklog >log
	echo 'gcc4+0x2ac 1' | stacks_are --lines
}

test_two_statics_stay_two_and_inlined_copies_are_one() {
	needs_dwarf_5
	mklog >log <<-END
		$(opening)
		$(form gcc5)
		callchain flags=1 pid=1 pcs=0x50002b0 count=9
		callchain flags=1 pid=1 pcs=0x5000340 count=7
		callchain flags=1 pid=1 pcs=both count=4
		callchain flags=1 pid=1 pcs=twin.2-1
		callchain flags=1 pid=1 pcs=work.1-1 count=2
		callchain flags=1 pid=1 pcs=twin.1-1
	END
	run 0 pmcgraph log -r "$ROOT"
	awk '$1 ~ /[0-9]%$/ && $2 > 0 { print $2, $6, $7 }' out | sed 's/ $//' >rows
	is rows <<-END
		9 helper (/usr/src/forms/parts.c:9)
		7 helper (/usr/src/forms/twin.c:4)
		5 both
		3 shared
	END
	run 0 pmcgraph log -r "$ROOT" --no-inlines
	has out 'helper (0x2b0)'
	has out 'helper (0x340)'
}

test_a_function_with_no_linkage_name_gets_its_scopes() {
	needs_dwarf_5
	printf '%s\n' "$(opening)" "$(form scopes)" \
		'callchain flags=1 pid=1 pcs=leaf,_ZN3net5drainEi.1' | mklog >log
	echo 'net::drain;net::drain::{lambda#1}::operator();net::(anonymous namespace)::Queue::pop;leaf 1' |
		stacks_are
	echo '_ZN3net5drainEi;operator();pop;leaf 1' | stacks_are --no-demangle
}

# .text.unlikely comes right after .text.
test_a_module_with_a_cold_section_and_a_debug_file() {
	needs_dwarf_5
	mkdir -p root/boot/kernel root/usr/lib/debug/boot/kernel
	cp "$FORMS/boot/kernel/split.ko" root/boot/kernel/parts.ko
	cp "$FORMS/debug/parts.ko.debug" root/usr/lib/debug/boot/kernel
	# Its own headers do not count: here the cold section is aligned to 64.
	debug=root/usr/lib/debug/boot/kernel/parts.ko.debug
	headers=$(readelf -h $debug | awk '/Start of section/ { print $5 }')
	printf '\100' | overwrite $debug $((headers + 3 * 64 + 48))
	cold=0x$(readelf -SW root/boot/kernel/parts.ko | sed 's/^.*\] *//' |
		awk '$1 == ".text" { print $5 }')
	mklog >log <<-END
		$(opening)
		map_in pid=-1 start=0xffffffff82600000 text=/boot/kernel/parts.ko
		callchain pcs=0xffffffff82600000
		callchain pcs=0xffffffff82600000+$cold,0xffffffff82600000+$cold+15
	END
	for ROOT in "$FORMS" root; do
		stacks_are --lines <<-END
			from_header (parts.h:4) 1
			work (parts.c:21);grumble (parts.c:14);complain (parts.c:8) 1
		END
	done
}

test_a_module_whose_addends_lie_in_its_sections() {
	twin=0x$(nm "$FORMS/boot/kernel/parts32.ko" | awk '$3 == "both" { print $1 }')
	mklog >log <<-END
		$(opening word_size=4)
		map_in pid=-1 start=0xc2600000 text=/boot/kernel/parts32.ko
		callchain pcs=0xc2600000+$twin
	END
	echo 'both (twin.c:6) 1' | stacks_are --lines
}

test_listings_have_inlined_calls_and_lines() {
	needs_dwarf_5
	parts gcc5
	source=/usr/src/forms
	run 0 pmclog-print log -r "$ROOT" --symbols
	has out '0x500028f grumble in work @ /bin/gcc5'
	run 0 pmclog-print log -r "$ROOT" --symbols --lines
	has out "0x500028f grumble ($source/parts.c:14) in work ($source/parts.c:21) @ /bin/gcc5"
	run 0 pmclog-json log -r "$ROOT" --symbols --lines --numbers
	jq -c 'select(.pc | length == 3).frames[1]' out >frame
	echo '{"name":"work","image":"/bin/gcc5","vaddr":"0x000000000000028f","file":"'$source'/parts.c","line":21,"inlined":[{"name":"grumble","file":"'$source'/parts.c","line":14}]}' |
		is frame
}

# spoil FILE SECTION OFFSET: overwrites eight bytes there.
spoil() {
	start=$(readelf -SW "$1" | sed 's/^.*\] *//' | awk -v name="$2" '$1 == name { print $4 }')
	printf '\377\377\377\377\377\377\377\177' | overwrite "$1" $((0x$start + $3))
}

test_a_damaged_unit_is_read_only_if_it_is_hit_and_costs_only_its_inlines() {
	needs_dwarf_5
	mkdir -p root/bin
	cp "$FORMS/bin/gcc5" root/bin
	ROOT=root
	spoil root/bin/gcc5 .debug_info 0x2a # the first unit's second entry
	printf '%s\n' "$(opening)" "$(form gcc5)" 'callchain flags=1 pid=1 pcs=twin.2-1' |
		mklog >log
	echo 'twin;both 1' | stacks_are
	lacks err warning
	parts gcc5
	stacks_are <<-END
		_start;work;complain 1
		_start;work 2
		_start;twin;both 3
	END
	has err 'warning: root/bin/gcc5 has DWARF that cannot be read'
}

# large_program: its .debug_info has an empty unit of 1 MiB, so it is read a unit at a time.
large_program() {
	needs cc
	cat >first.c <<-END
		int second(int);
		int main(int count, char **words) { return second(count) + !words; }
	END
	cat >second.c <<-END
		__attribute__((always_inline)) static inline int twice(int x) { return 2 * x; }
		int second(int x) { return twice(x); }
	END
	cat >empty.c <<-END
		__asm__(".pushsection .debug_info; .long 1048576; .short 4; .long 0; .byte 8\n"
		    ".zero 1048569; .popsection");
	END
	cc -c empty.c
	cc -gdwarf-4 first.c empty.o second.c -o large
}

# addresses_of FUNCTION: each byte of it in the file large.
addresses_of() {
	nm -S large | awk -v name="$1" '$4 == name { print $1, $2 }' | {
		read -r start size
		seq -f %.0f $((0x$start)) $((0x$start + 0x$size - 1)) | xargs printf '%x\n'
	}
}

test_a_large_section_is_read_by_units() {
	large_program
	addresses_of second | "$BUILD/tests/symbolize" large >out
	has out twice
	has out second.c:1
	has out second.c:2
}

test_a_file_that_is_overwritten_meanwhile_gives_no_more_lines() {
	large_program
	# Without .debug_aranges, which clang writes only on request, all units are read at once.
	! cc --version | grep -q clang ||
		cc -gdwarf-4 -gdwarf-aranges first.c empty.o second.c -o large
	cp large same
	touch -t 200001010000 large
	first=$(addresses_of main | head -n 1) second=$(addresses_of second | head -n 1)
	{
		yes "$first" | head -n 100000 # more than a pipe holds
		cp same large
		echo "$second"
	} | "$BUILD/tests/symbolize" large | sort -u >out
	has out first.c:2
	has out second
	lacks out second.c
}

test_damaged_compression_costs_no_symbol() {
	mkdir -p root/bin
	cp "$FORMS/bin/zlib" root/bin
	ROOT=root
	parts zlib gcc5
	for offset in 40 8; do # the data, and then its size
		spoil root/bin/zlib .debug_info $offset
		printf '%s\n' '_start;work;complain 1' '_start;work 2' '_start;twin 3' | stacks_are
		has err 'warning: root/bin/zlib is cut short or damaged'
	done
}
