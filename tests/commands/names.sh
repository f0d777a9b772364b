# shellcheck shell=sh
# Names from symbols, stubs and unwinding data.
ROOT=$FORMS

# in_library NAME VADDR...: a sample at each.
in_library() {
	{
		opening "${machine:-}"
		echo "map_in pid=1 start=0x5000000+$(code_page "lib/$1") text=/lib/$1"
		shift
		for vaddr; do
			echo "callchain flags=1 pid=1 pcs=0x5000000+$vaddr"
		done
	} | mklog >log
}

# The last byte of each 16 in symbols.s.
SIXTEENTHS="0x3bb 0x3cb 0x3db 0x3eb 0x3fb 0x40b"

# shellcheck disable=SC2086 # a word for each address
test_assembly_aliases_versions_and_resolvers() {
	in_library symbols.so $SIXTEENTHS
	printf '%s 1\n' bare bare_unwound unexported labelled release choose_copy | stacks_are
}

# shellcheck disable=SC2086
test_an_export_with_no_size_does_not_cover_what_was_stripped() {
	in_library exports.so $SIXTEENTHS
	printf '%s 1\n' exports.so+0x3bb bare_unwound exports.so+0x3cc labelled release copy |
		stacks_are
}

# helper lies at 0x1380, with an inlined call at 0x1384. labels.s starts at 0x13a0.
test_every_command_names_what_only_the_dwarf_has() {
	in_library hidden.so 0x1385 0x13af 0x13b0 0x13bb 0x13bc 0x13cf
	printf '%s\n' 'helper;touch 1' 'first_label 1' 'unwound_label 2' 'hidden.so+0x13bc 1' \
		'last_label 1' | stacks_are
	for format in '-G -' -T '-F -' '-m -'; do
		# shellcheck disable=SC2086 # a flag and its value
		pmcstat $format
		for name in helper first_label unwound_label last_label; do
			has out $name
		done
	done
}

# stubs LIBRARY SIZE [KEY=VALUE]: the first and the last byte of the stub that each
# to_NAME calls last.
stubs() {
	machine=${3:-}
	awk -v file="forms/lib/$1" '$1 == file && sub(/^to_/, "", $2) { to[$2] = $4 }
		END { for (name in to) print name, to[name] }' \
		"$TOP/testdata/roots/calls.txt" >targets
	expect "$(wc -l <targets)" -eq 4
	while read -r name vaddr; do
		in_library "$1" "$vaddr" "$vaddr+$2-1"
		# For i386, lld moves the symbol of a local ifunc to its stub.
		case $1.$name in *i386*.chosen) ;; *) name=$name@plt ;; esac
		echo "$name 2" | stacks_are
	done <targets
}

report "stubs of GNU ld" stubs plt-bfd.so 8
report "stubs with IBT" stubs plt-ibt.so 16
report "stubs of lld" stubs plt-lld.so 16
report "stubs with retpolines" stubs plt-retpoline.so 32
report "stubs of i386" stubs plt-i386.so 16 word_size=4
report "stubs of arm64" stubs plt-arm64.so 16 cputype=0x600
report "stubs with BTI and PAC" stubs plt-pac.so 24 cputype=0x600
report "stubs of armv7" stubs plt-armv7.so 16 "cputype=0x500 word_size=4"

test_the_head_of_a_plt_is_no_stub() {
	in_library plt-lld.so 0x147f
	echo '.plt 1' | stacks_are
}

grouped() {
	mklog >log <<-END
		$(opening)
		$(form "$1" gcc5)
		callchain flags=1 pid=1 pcs=work,_start.1 count=20 stride=1
		callchain flags=1 pid=1 pcs=twin+3,_start.3
	END
	printf '%s\n' "$1+0x2e0;$1+0x2c0 20" "$1+0x2e0;$1+0x360 1" | stacks_are
	has err ': 0 of 21 samples (0.00%) have a named function'
}

report "a stripped file's addresses are grouped by function" grouped stripped
report "and so with no section headers" grouped no-sections

# give_up ends with its call, and mapping symbols lie at every function's start.
test_thumb_code() {
	mklog >log <<-END
		$(opening cputype=0x500 word_size=4)
		$(form thumb)
		callchain flags=1 pid=1 pcs=0x50012bc,give_up.1+1,main.4+1
		callchain flags=1 pid=1 pcs=0x5001228,compute.2+1,main.2+1
	END
	printf '%s 1\n' 'main;give_up;fatal' 'main;compute;mix;scramble;leaf_b' | stacks_are
}

test_signed_return_addresses() {
	ROOT=$TOP/testdata/roots/arm64
	mklog >log <<-END
		$(opening cputype=0x600)
		map_in pid=-1 start=0xffff000000000000 text=/boot/kernel/kernel
		$(symbols /boot/kernel/kernel 0)
		$(pie 1 /bin/pie 0x5000000)
		callchain flags=1 pid=1 pcs=leaf_a,compute.1+0x0035000000000000,main.2+0xd12a000000000000
		callchain pid=1 pcs=copyout,sys_read-0xd255000000000000,parse,main.1+0x8001000000000000
	END
	printf '%s 1\n' 'main;compute;leaf_a' 'main;parse;sys_read;copyout' | stacks_are
}

test_mangled_names_on_request() {
	ROOT=$TOP/testdata/roots/amd64
	cp "$TOP/testdata/cases/names.pmclog" log
	run 0 pmcgraph log -r "$ROOT" -f folded --no-demangle
	has out '_start;_ZN3geo4areaEi 37'
	has out '_start;_RNvNtCs1234_4demo5lexer4scan 36'
}

test_odd_and_long_names_break_no_format() {
	long=wide::$(awk 'BEGIN { while (n++ < 12000) printf "x" }')
	{
		opening
		form scopes
		nm "$FORMS/bin/scopes" | awk '/ two words| _ZN4wide/ {
			print "callchain flags=1 pid=1 pcs=0x5000000+0x" $1 ",_start.1" }'
	} | mklog >log
	printf '_start;%s 1\n' 'two words: and 7' "$long" | stacks_are
	run 0 pmcgraph log -r "$ROOT" --full-names
	has out '  two words; and 7'
	has out "  $long"
	run 0 pmcgraph log -r "$ROOT" -o graph.svg
	xmllint --xpath '//*[local-name() = "title"]/text()' graph.svg >titles
	has titles 'two words; and 7 (1 sample'
	has titles "$long (1 sample"
	run 0 pmclog-json log -r "$ROOT" --symbols
	jq -r '.frames[0].name // empty' out | sort >names
	printf '%s\n' 'two words; and 7' "$long" | is names
}

test_a_file_cut_short_costs_only_its_own_names() {
	mkdir -p root/bin root/lib
	cp "$FORMS/lib/symbols.so" root/lib
	mklog >log <<-END
		$(opening)
		$(form gcc5)
		map_in pid=1 start=0x6000000 text=/lib/symbols.so
		callchain flags=1 pid=1 pcs=0x60003dc,work.1
	END
	for size in 0 40 64 300 700 1000 2000 5000 7000; do
		cp "$FORMS/bin/gcc5" root/bin/gcc5
		truncate -s $size root/bin/gcc5
		run 0 pmcgraph log -r root -f folded
		matches out '^gcc5+0x2[cd][07];labelled 1$'
		grep -Eq 'root/bin/gcc5 is (not an ELF file|cut short)' err
	done
}
