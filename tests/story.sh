# shellcheck shell=sh
# Lines for the stories that mklog reads, about the files under $ROOT.
ROOT=$TOP/testdata/roots/amd64
FORMS=$TOP/testdata/roots/forms

# symbols FILE BIAS: makes each function's name stand for its fifth byte.
# It avoids nm, which takes ten times as long to start where LLVM's plugins are installed.
symbols() {
	readelf -sW "$ROOT/$1" | awk -v bias="$2" '/^Symbol table/ { is_full = /symtab/ }
		is_full && $4 !~ /OBJECT|SECTION|FILE|TLS/ && $7 ~ /^[0-9]+$/ && NF == 8 && length($8) < 100 {
			print "let " $8 "=" bias "+0x" $2 "+4"
		}'
}

# calls FILE BIAS: makes f.1 stand for the return address of the first call in f,
# and so on.
calls() {
	awk -v file="${ROOT##*/}$1" -v bias="$2" \
		'$1 == file { print "let " $2 "." $3 "=" bias "+" $5 }' \
		"$TOP/testdata/roots/calls.txt"
}

# opening [KEY=VALUE]...: a log's start, with one counter, whose pmcid is 0.
opening() {
	echo "initialize cputype=0x98 tsc_freq=1000000 $*"
	echo "pmcallocatedyn event=0x3c flags=0x80 rate=65536 text=cycles"
}

# note TEXT: a recorder's note.
note() {
	echo "userdata data=0x45544f4e text=$*"
}

kernel() {
	echo "map_in pid=-1 start=0xffffffff80200000 text=/boot/kernel/kernel"
	symbols /boot/kernel/kernel 0
	calls /boot/kernel/kernel 0
}

# demo_module: if_demo.ko is loaded. Each function's name stands for its fifth byte.
demo_module() {
	cat <<-END
		let module=0xffffffff82600000
		map_in pid=-1 start=module text=/boot/kernel/if_demo.ko
		let demo_rx=module+4
		let demo_intr=module+0x34
		let demo_csum=module+0xc4
	END
}

# pie PID PATH BIAS: a position-independent program starts.
pie() {
	echo "procexec pid=$1 dynaddr=$3 baseaddr=0x800000000 text=$2"
	symbols /libexec/ld-elf.so.1 0x800000000
	calls /libexec/ld-elf.so.1 0x800000000
	symbols "$2" "$3"
	calls "$2" "$3"
}

# code_page FILE: where the first executable segment's first page is linked.
code_page() {
	readelf -lW "$ROOT/$1" |
		awk '$1 == "LOAD" && / R E / { sub(/...$/, "000", $3); print $3; exit }'
}

# library PID PATH BIAS
library() {
	echo "map_in pid=$1 start=$3+$(code_page "$2") text=$2"
	symbols "$2" "$3"
	calls "$2" "$3"
}

# form NAME [ORIGINAL]: process 1 runs a program of the forms root, which may be
# a copy of another. Here a function's name stands for its first byte.
form() {
	echo "procexec pid=1 dynaddr=0x5000000 text=/bin/$1"
	ROOT=$FORMS symbols "/bin/${2:-$1}" 0x5000000-4
	ROOT=$FORMS calls "/bin/${2:-$1}" 0x5000000
}

# two_cpus: an event on two CPUs, and 16 samples of /bin/pie in two threads.
two_cpus() {
	cat <<-END
		$(opening step=1000)
		pmcallocatedyn pmcid=0x100000 event=0x3c flags=0x80 rate=65536 text=cycles
		$(pie 1 /bin/pie 0x5000000)
		$(library 1 /lib/libwork.so.1 0x7000000)
		callchain flags=1 pid=1 tid=10 pcs=leaf_a,walk.2,walk.1,main.3 count=5
		callchain flags=1 pid=1 tid=10 pcs=leaf_a+8,compute.1,main.2 count=2
		callchain flags=1 pid=1 tid=11 pcs=lib_inner,lib_work.1,parse.1,main.1
		callchain flags=1 pid=1 tid=11 pmcid=0x100000 cpu=1 pcs=parse,main.1 count=4
		callchain flags=1 pid=1 tid=11 pmcid=0x100000 cpu=1 pcs=leaf_a,parse.2,main.1 count=4
	END
}

# strays: a sample with a name, 2 between functions, 4 in a file that is missing,
# 8 in no image, and 16 with no address.
strays() {
	cat <<-END
		$(opening step=1000)
		$(pie 1 /bin/pie 0x5000000)
		map_in pid=1 start=0x70000000 text=/lib/absent.so
		procexec pid=2 text=/bin/absent
		callchain flags=1 pid=1 pcs=leaf_a,0x5001378,0x30,main.2
		callchain flags=1 pid=1 pcs=0x5001376,main.2 count=2
		callchain flags=1 pid=1 pcs=0x70000120,main.4 count=4
		callchain flags=1 pid=1 pcs=0x6000000,main.1 count=8
		callchain flags=1 pid=1 count=16
	END
}

# server: 63 samples of an idle thread, an interrupt thread and two processes.
server() {
	cat <<-END
		$(opening)
		$(kernel)
		proc_create pid=11 text=idle
		proc_create pid=12 text=intr
		thr_create pid=12 tid=120 text=irq7: demo0
		$(pie 1 /bin/pie 0x5000000)
		$(library 1 /lib/libwork.so.1 0x7000000)
		procfork pid=1 child=2
		callchain pid=11 tid=110 pcs=cpu_idle,sched_idletd.1,fork_exit.1 count=32
		callchain pid=12 tid=120 pcs=ithread_loop,fork_exit.2 count=16
		callchain flags=1 pid=1 tid=10 cpu=1 pcs=leaf_a,compute.1,main.2 count=8
		callchain flags=1 pid=1 tid=11 cpu=1 pcs=leaf_b,compute.2,main.2 count=4
		callchain flags=1 pid=2 tid=20 cpu=1 pcs=lib_inner,lib_work.1,parse.1,main.1 count=2
		callchain pid=2 tid=20 cpu=2 pcs=copyout,sys_read.1,lib_work,parse.1,main.1
	END
}

# leaves RATE A B [PARSE]: /bin/pie has so many samples in leaf_a, leaf_b and parse.
leaves() {
	cat <<-END
		initialize cputype=0x98 tsc_freq=1000000
		pmcallocatedyn flags=0x80 rate=$1 text=cycles
		$(pie 1 /bin/pie 0x5000000)
		callchain flags=1 pid=1 pcs=leaf_a,main.4 count=$2
		callchain flags=1 pid=1 pcs=leaf_b,main.4 count=$3
		callchain flags=1 pid=1 pcs=parse,main.1 count=${4:-0}
	END
}

# two_events: cycles and instructions. leaf_a takes 4 cycles for each
# instruction, leaf_b 1/2, and parse 1, as do all together.
two_events() {
	cat <<-END
		initialize cputype=0x98 tsc_freq=1000000
		pmcallocatedyn flags=0x80 rate=1000 text=cycles
		pmcallocatedyn pmcid=1 flags=0x80 rate=2000 text=instructions
		$(pie 1 /bin/pie 0x5000000)
		callchain flags=1 pid=1 pcs=leaf_a,main.4 count=400
		callchain flags=1 pid=1 pcs=leaf_b,main.4 count=300
		callchain flags=1 pid=1 pcs=parse,main.1 count=100
		callchain flags=1 pid=1 pmcid=1 pcs=leaf_a,main.4 count=50
		callchain flags=1 pid=1 pmcid=1 pcs=leaf_b,main.4 count=300
		callchain flags=1 pid=1 pmcid=1 pcs=parse,main.1 count=50
	END
}

# links: process 1 runs the program of links.S. Each label stands for its own address.
links() {
	echo "procexec pid=1 dynaddr=0x5000000 text=/bin/links"
	echo "map_in pid=1 start=0x7000000+$(ROOT=$FORMS code_page /lib/links.so) text=/lib/links.so"
	ROOT=$FORMS symbols /bin/links 0x5000000-4
	ROOT=$FORMS symbols /lib/links.so 0x7000000-4
}
