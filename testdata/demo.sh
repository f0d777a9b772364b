#!/bin/sh
# Writes demo.pmclog to standard output, with the mklog that the tests build.
# With the argument "slower", it writes slower.pmclog.
set -eu
TOP=$(cd "$(dirname "$0")/.." && pwd)
. "$TOP/tests/story.sh"

app="callchain pid=812 tid=100231 pmcid=0x100000 cpu=1"
other="callchain pid=813 tid=100232 pmcid=0x100000 cpu=1"
idle=610 linking=240 scrambling=310
[ "${1:-}" != slower ] || idle=250 linking=0 scrambling=910

"${BUILD:-$TOP/build}/tests/mklog" <<END
initialize cputype=0x98 tsc_freq=2000000000 step=1000000 text=GenuineIntel-6-5E-3
pmcallocatedyn pmcid=0x000000 flags=0x180 rate=2000000 text=cycles
pmcallocatedyn pmcid=0x100000 flags=0x180 rate=2000000 text=cycles
$(kernel)
$(demo_module)
callchain pid=11 pcs=cpu_idle,sched_idletd.1,fork_exit.1 count=$idle
callchain pid=12 pcs=demo_rx,demo_intr,ithread_loop.1,fork_exit.2 count=420
callchain pid=12 pcs=demo_csum,demo_rx,demo_intr,ithread_loop.1,fork_exit.2 count=530
callchain pid=12 pcs=ithread_loop,fork_exit.2 count=60

$(pie 812 /bin/pie 0x2a1c5000000)
$app flags=1 pcs=find_symdef,relocate_objects.1,rtld_start.1 count=$linking
$(library 812 /lib/libwork.so.1 0x2a9d3400000)
$app flags=1 pcs=leaf_a,compute.1,main.2,_start.1 count=480
$app flags=1 pcs=leaf_b,compute.2,main.2,_start.1 count=$scrambling
$app flags=1 pcs=lib_inner,lib_work.1,parse.1,main.1,_start.1 count=390
$app pcs=copyout,sys_read.1,do_syscall.1,lib_work,parse.1,main.1,_start.1 count=350
$app flags=1 pcs=parse,main.1,_start.1 count=90

# The same program at another address.
$(pie 813 /bin/pie 0x3177e200000)
$other flags=1 pcs=leaf_a,walk.2,walk.1,walk.1,main.3,_start.1 count=330
$other flags=1 pcs=walk,walk.1,main.3,_start.1 count=110
$other flags=1 pcs=leaf_a,compute.1,main.2,_start.1 count=80
closelog
END
