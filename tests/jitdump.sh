# shellcheck shell=sh
# Writes the parts of a jitdump file.

# words NUMBER...: each as 32 bits, in the byte order of $SHIFTS.
words() {
	for word; do
		for shift in ${SHIFTS:-0 8 16 24}; do
			# shellcheck disable=SC2059 # the format is the byte
			printf "\\$(printf %o $((word >> shift & 255)))"
		done
	done
}

# longs NUMBER...: each as 64 bits, of which the upper 32 are zero.
longs() {
	for long; do
		if [ -z "${SHIFTS:-}" ]; then words "$long" 0; else words 0 "$long"; fi
	done
}

# header [FLAGS [MACHINE]]
header() {
	words 0x4a695444 1 40 "${2:-62}" 0 7
	longs 0 "${1:-0}"
}

# load TIME START INDEX NAME: 32 bytes of code.
load() {
	words 0 $((56 + ${#4} + 1 + 32))
	longs "$1"
	words 7 7
	longs "$2" "$2" 32 "$3"
	printf '%s\0%032d' "$4" 0
}

# move TIME FROM TO INDEX
move() {
	words 1 64
	longs "$1"
	words 7 7
	longs "$3" "$2" "$3" 32 "$4"
}
