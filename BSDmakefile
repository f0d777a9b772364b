# FreeBSD's make reads this file, and hands every target to GNU make.
.MAIN: all

all ${.TARGETS:Nall}: .PHONY
	@compat/packages ${"${.TARGET:Mdemo}${.TARGET:Mcheck}${.TARGET:Mdeps}" == "":?check:install} make
	@env MAKEFLAGS= MAKELEVEL=0 gmake --no-print-directory ${.TARGET} ${.MAKEOVERRIDES:O:u:@name@${name}=${${name}:Q}@}

.NOTPARALLEL:
