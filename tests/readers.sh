# shellcheck shell=sh
# Reads pmcgraph's views back. Most take standard input, and give sorted lines:
# folded stacks, or scores, which are a function with its self and its total.

# value XPATH: in out.svg, which must be well formed.
value() {
	sed 's/ xmlns="[^"]*"//' out.svg | xmllint --xpath "string($1)" -
}

# of NAME XPATH: in the first box of a function.
of() {
	value "//g[starts-with(title, '$1 (')]/$2"
}

add_up() {
	awk '{ count = $NF; sub(/ [0-9]+$/, ""); sums[$0] += count }
	    END { for (key in sums) if (sums[key] > 0) print key, sums[key] }' | sort
}

scores_of_stacks() {
	awk '{
		count = $NF; sub(/ [0-9]+$/, ""); depth = split($0, frames, ";")
		selves[frames[depth]] += count
		for (i = 1; i <= depth; i++)
			if (last[frames[i]] != NR) { last[frames[i]] = NR; totals[frames[i]] += count }
	}
	END { for (name in totals) print name, selves[name] + 0, totals[name] }' | sort
}

# scores_of_top COLUMN: where the names start.
scores_of_top() {
	awk -v first="$1" '$1 ~ /^[0-9.]+%$/ {
		name = $first
		for (i = first + 1; i <= NF; i++) name = name " " $i
		print name, $2, $4
	}' | sort
}

# Those in the headings of --callers and --annotate.
scores_of_sections() {
	awk '$1 ~ /^[0-9.]+%$/ && substr($0, 39, 1) != " " { print $5, $2, $4 }' | sort
}

scores_of_dot() {
	sed -n 's/.*n[0-9]* \[label="\([^\\]*\)\\n.*tooltip="[^\\]*\\nself \([0-9]*\), total \([0-9]*\)".*/\1 \2 \3/p' |
		sort
}

# scores_of_callgrind FILE: as Valgrind's own reader adds them up.
scores_of_callgrind() {
	for inclusive in no yes; do
		callgrind_annotate --auto=no --threshold=100 --show-percs=no \
			--inclusive=$inclusive "$1" |
			sed -n "s/,//g; s/^ *\([0-9.]*\) .*[^ ]:\([^ ]*\) \[.*\]$/$inclusive \2 \1/p"
	done | awk '$2 == "[all]" { next } $1 == "no" { selves[$2] += $3 } $1 == "yes" { totals[$2] += $3 }
	    END { for (name in totals) print name, selves[name] + 0, totals[name] }' | sort
}

# A row goes on from the row above it, unless it starts a branch.
stacks_of_tree() {
	awk '$3 ~ /^[0-9.]+%$/ {
		self = $2; row = substr($0, 39); match(row, /^[-|` ]*/)
		forks = RLENGTH / 3; name = substr(row, RLENGTH + 1)
		above = paths[forks - (substr(row, 1, RLENGTH) ~ /- $/)]
		paths[forks] = (above == "" ? "" : above ";") name
		if (self != ".") print paths[forks], self
	}' | add_up
}

# A box's own samples are those that no box above it has.
stacks_of_flame() {
	sed -n 's/^<g data-box="\([0-9]*\) [0-9]* \([0-9]*\)"><title>\(.*\) ([0-9]* samples*,.*/\1 \2 \3/p' |
		awk '$1 > 0 {
			level = $1; count = $2; sub(/^[0-9]+ [0-9]+ /, "")
			paths[level] = (level == 1 ? "" : paths[level - 1] ";") $0
			selves[paths[level]] += count
			if (level > 1) selves[paths[level - 1]] -= count
		}
		END { for (path in selves) if (selves[path] != 0) print path, selves[path] }' | sort
}

# The name of each sample's stack, for jq.
# shellcheck disable=SC2016 # these are jq's variables
FIREFOX_STACK='def stack($shared): . as $at | $shared.stackTable as $table |
	(if $table.prefixOffset[$at] == 0 then "" else ($at - $table.prefixOffset[$at] | stack($shared)) + ";" end) +
	$shared.stringArray[$shared.funcTable.name[$shared.frameTable.func[$table.frame[$at]]]];'

stacks_of_firefox() {
	# shellcheck disable=SC2016
	jq -r "$FIREFOX_STACK"' .shared as $shared | .threads[].samples | . as $samples |
	    range(.length) | "\($samples.stack[.] | stack($shared)) \($samples.weight[.]? // 1)"' | add_up
}

needs_pprof() {
	go tool -n pprof >/dev/null 2>&1 || skip "Go is not installed"
}

# pprof ARGUMENT...
pprof() {
	PPROF_TMPDIR=$PWD go tool pprof -symbolize=none -nodefraction=0 -edgefraction=0 "$@"
}

# scores_of_pprof [OPTION]... FILE...
scores_of_pprof() {
	pprof -top "$@" | awk '$2 ~ /^[0-9.]+%$/ { print $6, $1, $4 }' | sort
}
