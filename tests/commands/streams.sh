# shellcheck shell=sh
# The commands that read a log as it arrives must agree with those that read a file.

# samples COUNT [KEY=VALUE]...: a log of /bin/pie, whose samples have these fields.
samples() {
	count=$1
	shift
	mklog <<-END
		$(opening)
		$(pie 1 /bin/pie 0x5000000)
		callchain flags=1 pid=1 pcs=leaf_a,main.4 count=$count $*
	END
}

piped() {
	# shellcheck disable=SC2002 # it must be a pipe
	cat log | run "$@"
}

# all_read STATUS COUNT: each way to read the file log gives so many samples.
all_read() {
	run "$1" pmclog-print log
	[ "$(grep -c ^callchain out)" = "$2" ] || fail "the file does not have $2 samples"
	piped "$1" pmclog-stat -R - -T -w 1000 -r "$ROOT"
	has out "Samples: $2 "
	piped "$1" pmclog-ring -o cut
	has err "wrote cut: $2 samples"
}

# all_say STATUS TEXT
all_say() {
	for command in 'pmclog-print log' 'pmclog-print -' 'pmclog-stat -R - -T' pmclog-ring; do
		# shellcheck disable=SC2086 # it has several words
		piped "$1" $command
		has err "$2"
		lacks err version
	done
}

test_fields_may_hold_the_first_word_of_a_log() {
	for word in 0xee030070 0xee020014 0x700003ee 0x504d434c; do
		samples 3000 tid=$word time=${word}000000 step=1 >log
		all_read 0 3000
	done
}

test_a_log_that_lacks_its_last_bytes_may_have_another_after_it() {
	samples 10 >whole
	for lost in 1 2 3 4 5; do
		{ head -c $(($(wc -c <whole) - lost)) whole && cat whole; } >log
		all_read 0 19
		all_say 0 "the log ends inside a record at offset $(($(wc -c <whole) - 48))"
	done
}

test_a_banner_is_skipped() {
	{ echo 'Welcome to FreeBSD!' && samples 10; } >log
	all_read 65 10
	has err 'damaged at offset 0'
}

# recode PROGRAM: awk gets each byte's number, and writes bytes with put().
recode() {
	# shellcheck disable=SC2059 # it is made of escapes
	printf "$(od -A n -v -t u1 | tr -s ' ' '\n' | grep . |
		awk 'function put(byte) { printf "\\%03o", byte } '"$1")"
}

# shellcheck disable=SC2016 # these are for awk
add_crs='$1 == 10 { put(13) } { put($1) }' \
	drop_crs='cr && $1 != 10 { put(13) } { cr = $1 == 13 } !cr { put($1) }' \
	utf8='$1 > 127 { put(192 + int($1 / 64)); $1 = 128 + $1 % 64 } { put($1) }' \
	replace='$1 > 127 { put(239); put(191); $1 = 189 } { put($1) }' \
	utf16='NR == 1 { put(255); put(254) } { put($1); put(0) }'

# spoiled PROGRAM CAUSE
spoiled() {
	samples 10 | recode "$1" >copy
	cp copy log
	all_say 65 "$2"
	has err 'not a hwpmc log (from pmcstat -O), but a log spoiled by a text-mode copy'
	{ echo Welcome && cat copy; } >log
	all_say 65 "$2"
	{ samples 3 && cat copy && samples 4; } >log
	all_say 65 "$2"
	all_read 65 7
}

report "a copy that added CRs is named" spoiled "$add_crs" 'turned LF into CR LF'
report "and one in UTF-8" spoiled "$utf8" 're-encoded it as UTF-8'
report "and one with replacement characters" spoiled "$replace" 're-encoded it as UTF-8'
report "and one in UTF-16" spoiled "$utf16" 're-encoded it as UTF-16'

test_a_first_word_that_happens_to_be_utf_8_survives_a_copy() {
	samples 10 >whole
	{ printf '\160\000\003\356\200\200' && tail -c +7 whole | recode "$replace"; } >log
	all_say 65 're-encoded it as UTF-8'
}

# changed_record TID PROGRAM CAUSE: the start of ABI 9 has no LF, so it survives.
changed_record() {
	mklog <<-END | recode "$2" >log
		initialize cputype=0x98 abi=9 time=1 step=0
		callchain pcs=0x10 count=2
		callchain pcs=0x20 tid=$1
		callchain pcs=0x10 count=2
	END
	all_say 65 "at offset 192, as in a log spoiled by a text-mode copy that turned $3;"
	all_read 65 4
}

report "a record that gained a CR is dropped" changed_record 0x0a "$add_crs" 'LF into CR LF'
report "and one that lost it" changed_record 0x0a0d "$drop_crs" 'CR LF into LF'

test_a_true_version_13_is_no_text_mode_copy() {
	samples 10 >log
	printf '\r' | overwrite log 19
	run 65 pmclog-print log
	has err 'is of version 13.0'
	piped 65 pmclog-ring
	has err 'is of version 13.0'
}
