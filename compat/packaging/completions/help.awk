# Turns a --help into rows with tabs. The first is
#     form, its name or nothing, what the operands are
# and each option has
#     option, its flags, its value's name, what the value is, its description.
# Such a thing is file, folder, command, other, one:WORDS or list:WORDS.

function kind_of(value, text,    words) {
	if (value ~ /^(FILE|LOG|ROOT)$/)
		return "file"
	if (value ~ /DIR$/)
		return "folder"
	if (value == "FORMAT")
		return "one:" substr(formats, 2)
	if (value !~ /^(WHAT|LIST)$/ || !match(text, /[a-z]+(, [a-z]+)+,? or [a-z]+/))
		return value == "" ? "" : "other"
	words = substr(text, RSTART, RLENGTH)
	gsub(/,? or |, /, " ", words)
	return (value == "LIST" ? "list:" : "one:") words
}

NR == 1 { print "form\t" form "\t" (/COMMAND/ ? "command" : "file") }
/^[^ ]/ { section = $1 }
section == "Examples:" { next }
section == "Formats," && /^  / { formats = formats " " $1; next }

/^  (-|    --)/ {
	count++
	for (i = 1; $i ~ /^-/; i++)
		flags[count] = flags[count] (i > 1 ? " " : "") $i
	gsub(/,/, "", flags[count])
	if (substr($0, 1, 30) ~ / [A-Za-z=\/]*[A-Z]( +|$)/)
		values[count] = $(i++)
	for (; i <= NF; i++)
		texts[count] = texts[count] " " $i
	next
}

/^        +[^ ]/ { $1 = $1; texts[count] = texts[count] " " $0 }

END {
	for (i = 1; i <= count; i++)
		print "option\t" flags[i] "\t" values[i] "\t" kind_of(values[i], texts[i]) "\t" \
		    substr(texts[i], 2)
}
