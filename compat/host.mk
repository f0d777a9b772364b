# What the build needs on each system.
ifeq ($(shell uname -s),FreeBSD)
HOST := freebsd
HOST_CPPFLAGS := -isystem /usr/local/include
HOST_LDFLAGS := -L/usr/local/lib
else
HOST := linux
HOST_CPPFLAGS := -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64
HOST_LIBS := -ldl
HOST_PROBE_LDFLAGS := -Wl,--wrap=_Unwind_Find_FDE
endif

HOST_CPUS := $(shell getconf _NPROCESSORS_ONLN 2>/dev/null || echo 1)
