# shellcheck shell=sh
# --annotate. The files were compiled in /usr/src/demo, from testdata/roots/source.
SOURCE=$TOP/testdata/roots/source

# sampled: the rows of the file out that have samples, less the shares.
sampled() {
	awk '$3 ~ /^[0-9.]+%$/ && substr($0, 39, 1) == " " { $1 = $3 = ""; $0 = $0; $1 = $1; print }' out
}

sampled_are() {
	sampled >rows
	is rows
}

test_a_line_has_its_own_samples_and_those_of_its_calls() {
	server | mklog >log
	graph --annotate '^compute$' --source-dir "$SOURCE" --pid 1
	rows_are <<-END
		0.00% 0 100.00% 12 compute in /bin/pie
		. . . . 25 compute(int n)
		. . . . 26 {
		. . 66.67% 8 27 int a = leaf_a(n);
		. . 33.33% 4 28 return a + mix(n);
		. . . . 29 }
	END
	graph --annotate 'scramble|leaf_b' --source-dir "$SOURCE"
	sampled_are <<-END
		4 4 9 $(sed -n 9p "$SOURCE/app.c")
		. 4 14 return leaf_b(n ^ sink) + 7;
	END
}

test_without_the_source_lines_are_numbers_and_without_dwarf_addresses() {
	server | mklog >log
	graph --annotate '^compute$'
	has out '/usr/src/demo/app.c: not found; give its tree with --source-dir DIR'
	printf '%s\n' '. 8 27' '. 4 28' | sampled_are
	strays | mklog >log
	graph --annotate absent
	echo '4 4 0x120' | sampled_are
}

# source_with FILE WORD: a copy of app.c that has the word on the line of leaf_a's call.
source_with() {
	mkdir -p "$(dirname "$1")"
	sed "27s/.*/$2/" "$SOURCE/app.c" >"$1"
}

test_the_longest_end_of_a_path_wins_and_then_the_roots() {
	server | mklog >log
	source_with one/app.c short
	source_with two/demo/app.c long
	source_with root/usr/src/demo/app.c rooted
	graph --annotate '^compute$' --source-dir one --source-dir two/ -r root
	has out '27  long'
	has out 'from two/demo/app.c:'
	graph --annotate '^compute$' -r root
	has out '27  rooted'
	run 66 pmcgraph log --annotate compute --source-dir absent
	has err '--source-dir absent: No such file or directory'
}

test_a_file_that_cannot_be_the_source_is_not_shown() {
	server | mklog >log
	mkdir short fifo
	head -n 27 "$SOURCE/app.c" >short/app.c
	mkfifo fifo/app.c
	graph --annotate '^compute$' --source-dir short
	has out 'too short to be what was compiled'
	lacks out 'leaf_a(n)'
	graph --annotate '^compute$' --source-dir fifo
	has out 'not found'
}

# edited TREE FILE SCRIPT: a copy of a file of $SOURCE, after sed.
edited() {
	mkdir -p "$1"
	sed "$3" "$SOURCE/$2" >"$1/${2##*/}"
}

test_a_source_whose_lines_have_moved_shows_no_text() {
	server | mklog >log
	edited above app.c '1{p;p;}'
	edited inside app.c '26p'
	edited other app.c 's/[a-z]/x/g'
	for tree in above inside other; do
		graph --annotate '^compute$' --source-dir $tree
		has out "from $tree/app.c: not what was compiled, since line"
		printf '%s\n' '. 8 27' '. 4 28' | sampled_are
		graph --annotate '^compute$' --source-dir $tree --source-dir "$SOURCE"
		has out '27          int a = leaf_a(n);'
	done
}

test_the_code_shows_no_text_of_such_a_source_either() {
	needs objdump
	server | mklog >log
	edited above app.c '1{p;p;}'
	graph --annotate '^compute$' --asm --source-dir above
	matches out 'app.c:27$'
}

test_a_checksum_refuses_any_edit_but_that_of_line_ends() {
	needs_dwarf_5
	ROOT=$FORMS
	printf '%s\n' "$(opening)" "$(form clang5)" 'callchain flags=1 pid=1 pcs=work' | mklog >log
	edited comment forms/parts.c '1s,^,/* new */,'
	graph --annotate '^work$' --source-dir comment
	has out 'parts.c: not what was compiled, since its MD5 checksum differs'
	lacks out 'work('
	mkdir dos marked
	awk '{ printf "%s\r\n", $0 }' "$SOURCE/forms/parts.c" >dos/parts.c
	printf '\357\273\277' | cat - "$SOURCE/forms/parts.c" >marked/parts.c
	for tree in "$SOURCE/forms" dos marked; do
		graph --annotate '^work$' --source-dir comment --source-dir "$tree"
		has out "from $tree/parts.c:"
		has out 'work('
	done
}

test_macros_and_long_qualified_names_do_not_cost_the_source() {
	needs c++
	cat >made.cc <<-END
		#define GETTER(name) int get_##name() { return 1; }
		#define old_name fresh
		GETTER(size)
		int old_name() { return 2; }
		struct box { int open(); };
		int box::
		open() { return 3; }
		int main() { return [] { return box().open(); }() + get_size() + old_name(); }
	END
	c++ -gdwarf-4 -fPIE -pie made.cc -o made
	printf '%s\n' initialize "procexec pid=1 dynaddr=0x5000000 text=$PWD/made" \
		"callchain flags=1 pid=1 pcs=0x5000000+0x$(nm made | awk '$3 == "main" { print $1 }')" | mklog >log
	run 0 pmcgraph log --annotate '^main$'
	has out 'int main()'
}

test_a_path_from_dwarf_does_not_lead_out_of_the_tree() {
	server | mklog >log
	mkdir -p root/bin tree/inner
	sed 's,/usr/src/demo,../././/././.,g' "$ROOT/bin/pie" >root/bin/pie
	source_with tree/app.c outside
	run 0 pmcgraph log -r root --annotate '^compute$' --source-dir tree/inner
	has out 'app.c: not found'
}

test_any_line_ends_will_do_and_controls_stay_text() {
	server | mklog >log
	mkdir dos mac
	source_with unix/app.c "$(printf 'a\033[2J\377')"
	printf '\357\273\277' >dos/app.c
	awk '{ printf "%s\r\n", $0 }' unix/app.c >>dos/app.c
	tr '\n' '\r' <unix/app.c >mac/app.c
	for tree in unix dos mac; do
		graph --annotate '^compute$' --source-dir $tree
		printf '%s\n' '. 8 27 a\x1b[2J\xff' '. 4 28 return a + mix(n);' | sampled_are
	done
}

# call_at FILE FUNCTION NUMBER: the address of that call, as LLVM has it.
call_at() {
	llvm-objdump -d --disassemble-symbols="$2" "$1" |
		awk -v number="$3" '/\t(call[ql]?|blx?)[ \t]/ && ++seen == number { print "0x" substr($1, 1, length($1) - 1) }'
}

test_a_caller_is_charged_to_its_call_instruction() {
	needs llvm-objdump
	server | mklog >log
	for OBJDUMP in objdump llvm-objdump; do
		export OBJDUMP
		graph --annotate '^compute$' --asm
		sampled | awk '$3 ~ /^0x/ { print $2, $3, substr($4, 1, 4), $NF }' >rows
		is rows <<-END
			8 $(call_at "$ROOT/bin/pie" compute 1) call <leaf_a>
			4 $(call_at "$ROOT/bin/pie" compute 2) call <leaf_b>
		END
		has out 'app.c:28 (inlined: mix)'
	done
}

# shared is inlined in work and in twin, and calls from_header.
test_an_inlined_function_shows_its_heaviest_copies() {
	needs_dwarf_5
	needs objdump
	ROOT=$FORMS
	mklog >log <<-END
		$(opening)
		$(form gcc5)
		callchain flags=1 pid=1 pcs=from_header,work.1 count=2
		callchain flags=1 pid=1 pcs=from_header,twin.1 count=5
	END
	graph --annotate '^shared$' --asm
	expect "$(grep -o 'code of [a-z]*' out | paste -s -d , -)" = 'code of twin,code of work'
	graph --annotate '^shared$' --asm --rows 1
	sampled | cut -d ' ' -f 2,4 | cut -c 1-6 >rows
	printf '%s\n' 7 '5 call' | is rows
	has out '[code in 1 more; --rows 0 shows all]'
}

test_the_code_of_other_architectures() {
	needs llvm-objdump
	while read -r root file machine; do
		ROOT=$TOP/testdata/roots/$root
		call=$(call_at "$ROOT/$file" compute 1)
		printf '%s\n' "$(opening "$machine")" "procexec pid=1 dynaddr=0x5000000 text=$file" \
			"callchain flags=1 pid=1 pcs=0x5000000+$call count=3" | mklog >log
		graph --annotate '^compute$' --asm
		sampled | grep -Eq "^3 3 $call (call|bl)"
	done <<-END
		arm64 /bin/pie cputype=0x600
		i386 /bin/pie word_size=4
		powerpc64 /bin/pie cputype=0x390 big_endian=1
		forms /bin/thumb cputype=0x503 word_size=4
	END
}

test_the_code_of_a_module_and_of_a_tarball() {
	needs objdump
	tar -cf root.tar -C "$ROOT" .
	run 0 pmcgraph "$DEMO" -r root.tar --annotate demo_csum --asm
	has out 'code of demo_csum, whose calls and data are not linked yet'
	sampled >rows
	matches rows '^530 530 0xc4 '
	matches out ' 0xc0  push'
}

test_an_archive_brings_its_code() {
	needs objdump
	run 0 pmclog-archive "$DEMO" -r "$ROOT" -o demo.tar
	run 0 pmcgraph demo.tar --annotate '^leaf_b$' --asm
	sampled >rows
	matches rows '^310 310 0x1384 test'
}

test_an_objdump_that_fails_leaves_nothing_behind() {
	server | mklog >log
	mkdir spool
	run 69 env OBJDUMP=false TMPDIR=spool pmcgraph log -r "$ROOT" --annotate compute --asm
	has err false
	is out </dev/null
	expect -z "$(ls spool)"
}
