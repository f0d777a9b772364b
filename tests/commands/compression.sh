# shellcheck shell=sh
# Logs that are compressed, joined, or both.
PACKERS='gzip xz zstd bzip2'

# samples COUNT [KEY=VALUE]...: a log whose chains differ, so that it packs badly.
samples() {
	count=$1
	shift
	printf '%s\n' "$(opening "$@")" \
		"callchain pcs=0x10 stride=0x9e3779b1 count=$count" closelog | mklog
}

# counted STATUS FILE: the samples that are read, as a file and through a pipe.
counted() {
	# shellcheck disable=SC2002 # a pipe is wanted
	cat "$2" | run "$1" pmclog-print -
	mv out piped
	run "$1" pmclog-print "$2"
	cmp out piped
	grep -c '^callchain' out
}

test_the_content_tells_the_compression() {
	for packer in $PACKERS; do
		samples 9000 | "$packer" >log.txt
		expect "$(counted 0 log.txt)" = 9000
		is err </dev/null
	done
}

test_logs_are_joined_whatever_each_is_packed_with() {
	samples 3 abi=9 >first
	samples 40 cputype=0x380 big_endian=1 >second
	for one in cat $PACKERS; do
		for other in cat $PACKERS; do
			{ "$one" <first && "$other" <second; } >log
			[ "$(counted 0 log)" = 43 ] || fail "$one, then $other"
			expect "$(analyzer <log | grep -c '^sample')" = 43
		done
	done
}

test_a_compressed_log_may_follow_one_with_a_header() {
	{ cat "$TOP/testdata/cases/record-header.pmclog" && samples 5 | xz; } >log
	known=$(awk '{ sum += $NF } END { print sum }' \
		"$TOP/testdata/cases/record-header.folded")
	expect "$(counted 0 log)" = $((known + 5))
}

# cut_stream PACKER
cut_stream() {
	samples 300 | "$1" | head -c 700 >log
	bytes=$("$1" -dc <log 2>/dev/null | wc -c)
	[ "$bytes" -gt 0 ] || skip "this $1 gives nothing of a cut stream"
	expect "$bytes" -gt 1000
	expect "$(counted 65 log)" = $(((bytes - 216) / 40))
	has err 'log: the compressed data is cut short or damaged'
}

for packer in gzip xz; do
	report "a cut stream gives all that $packer gives" cut_stream $packer
done

test_a_wrong_checksum_is_reported() {
	samples 5 | gzip >log
	damage log -8
	expect "$(counted 65 log)" = 5
	run 1 analyzer <log
}

test_zeros_after_a_stream_are_a_pad_and_other_bytes_are_damage() {
	{ samples 5 | gzip && head -c 512 /dev/zero; } >log
	expect "$(counted 0 log)" = 5
	{ samples 5 | gzip && echo 'some text'; } >log
	expect "$(counted 65 log)" = 5
	has err 'damaged: skipped 10 bytes at offset 432'
}

test_what_a_compressed_file_holds_is_named() {
	gzip <"$ROOT/bin/pie" >log
	run 65 pmclog-print log
	has err 'but an ELF file'
	samples 5 | gzip | xz >log
	run 65 pmclog-print log
	has err 'but compressed twice'
	samples 5 >plain
	tar -czf log plain
	run 65 pmclog-print log
	has err 'but a tar archive'
}

test_an_output_is_compressed_if_its_name_says_so() {
	samples 9000 >log
	for pair in gzip:gz xz:xz zstd:zst bzip2:bz2; do
		run 0 pmclog-filter log -o "copy.${pair#*:}"
		"${pair%:*}" -dc <"copy.${pair#*:}" | cmp - log
	done
	[ "$(od -A n -j 4 -N 4 -t u4 copy.gz | tr -d ' ')" = 0 ] # its time stamp
	run 0 pmcgraph log -o stacks.folded.gz
	expect "$(gzip -dc stacks.folded.gz)" = '[unknown] 9000'
	ln -s /dev/full full.gz
	run 74 pmclog-filter log -o full.gz
	has err 'full.gz: cannot write: No space left on device'
}

test_every_spelling_of_a_compression_is_followed() {
	samples 5 >log
	for pair in gzip:GZ xz:Xz zstd:zstd bzip2:BZ2; do
		run 0 pmclog-filter log -o "copy.${pair#*:}"
		"${pair%:*}" -t "copy.${pair#*:}"
	done
	for name in a.tar b.TAR; do
		run 0 pmclog-archive log -o $name
		expect "$(head -c 14 $name)" = pmckit-archive
	done
	for pair in gzip:tgz gzip:TAR.GZ xz:TXZ zstd:tzst bzip2:tbz2; do
		run 0 pmclog-archive log -o "a.${pair#*:}"
		"${pair%:*}" -dc <"a.${pair#*:}" | cmp - a.tar
		rm "a.${pair#*:}"
	done
	run 0 pmcgraph log -o picture.SVGZ
	gzip -dc <picture.SVGZ >plain
	has plain '<svg'
}

# The log is missing, which would be status 66 if it were opened first.
test_a_name_that_cannot_be_followed_is_refused_at_once() {
	for name in a.zip a.LZ4 a.7z a.Z a.tar.lzma; do
		for command in 'pmcgraph -f top' pmclog-print pmclog-json pmclog-info pmclog-filter \
			pmclog-archive pmclog-ring; do
			# shellcheck disable=SC2086 # a command and its options
			run 64 $command absent -o $name
			has err "$name: cannot write the format"
		done
		run 64 pmclog-stat -R absent -G $name
		run 64 pmclog-stat filter absent $name
		run 64 pmclog-record -O $name true
	done
	samples 5 >log
	for name in a.tar a.tgz a.tar.xz; do
		run 64 pmclog-print absent -o $name
		has err "$name: is named like a tar file, but this output is not an archive"
		run 64 pmclog-filter log -o $name
		run 64 pmclog-record -O $name true
	done
	expect "$(echo a.*)" = 'a.*'
}
