# What the build needs on each system. HOST_LATE_LIBS are not position-independent, so a
# shared library leaves them to the program that uses it.
HOST := $(if $(filter FreeBSD,$(shell uname -s)),freebsd,linux)

ifeq ($(HOST),freebsd)
HOST_CPPFLAGS := -isystem /usr/local/include
HOST_LDFLAGS := -L/usr/local/lib
# libiberty has a getopt_long and an fnmatch, which must not replace those of libc.
HOST_LATE_LIBS := -lc -liberty
HOST_CXX_LIBS := -lc++ -lcxxrt
# The probe has its own unwinder, and clang ignores -static-libgcc here.
HOST_PROBE_LDFLAGS := -lgcc_eh
HOST_RECORDER_LIBS := -lpmc
HOST_PKGCONFIGDIR = $(PREFIX)/libdata/pkgconfig
else
HOST_CPPFLAGS := -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64
HOST_LIBS := -ldl
HOST_CXX_LIBS := -lstdc++
HOST_PROBE_LDFLAGS := -Wl,--wrap=_Unwind_Find_FDE
# libdw and libdwarf give some names to different functions. libdwarf's must come first.
HOST_RECORDER_LIBS := -ldw
HOST_PKGCONFIGDIR = $(LIBDIR)/pkgconfig
HOST_LDCONFIG := /sbin/ldconfig
endif

HOST_CPUS := $(shell getconf _NPROCESSORS_ONLN 2>/dev/null || echo 1)
