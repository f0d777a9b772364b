#!/bin/sh
# Writes stall.pmclog to standard output, with the mklog that the tests build: a minute of a
# server with four CPUs. CPU 2 is stuck in demo_csum from 31.2 s to 31.4 s. A job runs on
# CPU 3 for a part of each second, and CPU 0 takes the interrupts.
set -eu
TOP=$(cd "$(dirname "$0")/.." && pwd)
. "$TOP/tests/story.sh"

{
	cat <<-END
		initialize cputype=0x98 tsc_freq=1000000 time=0 step=0 text=GenuineIntel-6-5E-3
		$(for cpu in 0 1 2 3; do
			echo "pmcallocatedyn pmcid=0x${cpu}00000 flags=0x180 rate=10000000 text=cycles"
		done)
		$(kernel)
		$(demo_module)
		proc_create pid=11 text=idle
		proc_create pid=12 text=intr
		thr_create pid=12 tid=100030 text=irq7: demo0
		$(pie 812 /bin/pie 0x5000000)
		$(library 812 /lib/libwork.so.1 0x7000000)
		procfork pid=812 child=813
	END
	# The generator is Park and Miller's, so that every awk draws the same.
	awk 'function draw() { return (x = x * 48271 % 2147483647) / 2147483647 }
	function work(r) {
		if (r < 0.30) return "flags=1 pcs=leaf_a,compute.1,main.2,_start.1"
		if (r < 0.50) return "flags=1 pcs=leaf_b,compute.2,main.2,_start.1"
		if (r < 0.72) return "flags=1 pcs=lib_inner,lib_work.1,parse.1,main.1,_start.1"
		if (r < 0.92) return "pcs=copyout,sys_read.1,do_syscall.1,lib_work,parse.1,main.1,_start.1"
		return "flags=1 pcs=parse,main.1,_start.1"
	}
	function sample(cpu, s,    r) {
		r = draw()
		if (cpu == 2 && s >= 31.2 && s < 31.4 || r < (cpu == 0 ? 0.25 : 0.01))
			return "pid=12 tid=100030 pcs=demo_csum,demo_rx,demo_intr,ithread_loop.1,fork_exit.2"
		if (cpu == 0 && r < 0.55)
			return "pid=12 tid=100030 pcs=demo_rx,demo_intr,ithread_loop.1,fork_exit.2"
		if (cpu == 3 && (s * 0.98) % 1 < 0.2)
			return "pid=813 tid=100240 flags=1 pcs=" (r < 0.6 ? "leaf_a,walk.2" : "walk") ",walk.1,main.3,_start.1"
		if (cpu > 0 && r < (cpu == 3 ? 0.2 : 0.7 + 0.2 * sin(s / 6)))
			return "pid=812 tid=" 100230 + cpu " " work(draw())
		return "pid=11 tid=" 100003 + cpu " pcs=cpu_idle,sched_idletd.1,fork_exit.1"
	}
	BEGIN {
		x = 20261231
		for (time = 0; time < 60000000; time += 5000)
			for (cpu = 0; cpu < 4; cpu++)
				print "callchain time=" time, "cpu=" cpu, "pmcid=0x" cpu "00000", sample(cpu, time / 1000000)
		print "closelog time=60000000"
	}'
} | "${BUILD:-$TOP/build}/tests/mklog"
