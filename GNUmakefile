# Builds everything into $(BUILD). `make help` lists the targets.
include compat/host.mk

VERSION := 0.2.0
SOVERSION := 1
BUILD ?= build
CFLAGS ?= -O2 -g
OBJCOPY ?= objcopy
FUZZ_SECONDS ?= 600
FUZZ_CFLAGS ?= -O2 -g
FILES ?= /usr/bin/python3.11d /usr/lib/x86_64-linux-gnu/debug/libstdc++.so.6

WARNINGS := -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes \
	-Wformat=2 -Wundef -Wvla -Wno-missing-field-initializers $(if $(WERROR),-Werror)
ALL_CPPFLAGS := -I. -Ilibpmclog -Ilibimage -I$(BUILD)/embed \
	-DPMCKIT_VERSION='"$(VERSION)"' $(CPPFLAGS) $(HOST_CPPFLAGS)
ALL_CFLAGS := -std=c11 -pthread $(WARNINGS) $(CFLAGS)
# The demangler is C++. The C compiler's driver compiles it, so a cross build needs only CC.
ALL_CXXFLAGS = -x c++ -std=c++17 -fno-rtti -isystem $(or $(shell compat/llvm-headers),.) \
	$(filter-out -std=c11 -W%-prototypes -W%implicit-function-declaration,$(ALL_CFLAGS))
SANITIZERS := -fsanitize=address,undefined -fno-sanitize-recover=all
LOG_LIBS := -larchive -lz -llzma -lzstd -lbz2 $(HOST_LIBS)
IMAGE_LIBS := -ldwarf $(or $(HOST_LATE_LIBS),-liberty) -lelf -lZydis -larchive -lz -llzma -lzstd \
	$(HOST_CXX_LIBS) $(HOST_LIBS)
LIBS := $(IMAGE_LIBS) $(filter-out $(IMAGE_LIBS),$(LOG_LIBS)) -lmd -lm

ifeq ($(MAKELEVEL),0)
MAKEFLAGS += -j$(HOST_CPUS)
endif
MAKEFLAGS += --no-print-directory --no-builtin-rules
Q := $(if $(V),,@)
export CC CPPFLAGS LLVM_INCLUDE

# Debian has no zig, which carries FreeBSD's headers, and no current libdwarf.
lint freebsd linters: export PATH := $(PATH):$(abspath $(BUILD))/zig/bin
LIBDWARF := $(abspath $(BUILD))/libdwarf

objects = $(patsubst %,$(BUILD)/obj/%.o,$(basename $(1)))
# The files that match a pattern in some folders, or up to two levels below them.
files_in = $(wildcard $(foreach depth,/ /*/ /*/*/,$(addsuffix $(depth)$(2),$(1))))
without_folder = $(foreach file,$(2),$(if $(findstring /$(1)/,$(file)),,$(file)))

SOURCES := $(call files_in,libpmclog libimage tools,*.c)
CXX_SOURCES := $(call files_in,libimage,*.cc)
HOST_SOURCES := $(call without_folder,$(filter-out $(HOST),linux freebsd),$(SOURCES))
MAINS := $(wildcard tools/*.c)
TEST_SOURCES := $(wildcard tests/*.c tests/bench/*.c tests/unit/*.c)
EXAMPLES := $(wildcard docs/examples/*.c)
ALLOCFAIL_SOURCE := tests/allocfail/wrap.c
FUZZ_SOURCES := $(wildcard tests/fuzz/*.c)
HEADERS := $(call files_in,compat libpmclog libimage tools,*.h) \
	$(wildcard tests/unit/*.h tests/fuzz/*.h tests/freebsd/*.h)
PROBE_OBJECTS := $(call objects,$(filter tools/probe/%,$(HOST_SOURCES)))
COMMANDS := $(MAINS:tools/%.c=$(BUILD)/bin/%)
PROBE := $(BUILD)/lib/libpmcprobe.so
TEST_PROGRAMS := $(patsubst %.c,$(BUILD)/%,$(TEST_SOURCES))
ALLOCFAIL_PROGRAMS := $(patsubst tools/%.c,$(BUILD)/tests/allocfail/%,$(filter-out %-record.c,$(MAINS))) \
	$(BUILD)/tests/allocfail/analyses
EMBEDDED := $(patsubst tools/formats/%,$(BUILD)/embed/%.inc,\
	$(call files_in,tools/formats,*.html) $(call files_in,tools/formats,*.css)) \
	$(BUILD)/embed/flame/script.inc $(BUILD)/embed/explorer/script.inc \
	$(BUILD)/embed/pmclog.constants.inc $(BUILD)/embed/pmcimage.constants.inc
# The commands and the tests use names that the installed libraries hide.
ARCHIVES := $(addprefix $(BUILD)/obj/,tools.a libimage.a libpmclog.a)
LIBRARIES := $(foreach name,pmclog pmcimage,\
	$(addprefix $(BUILD)/lib/lib$(name),.a .so .so.$(SOVERSION)))
LOG_OBJECTS := $(call objects,$(filter libpmclog/%,$(SOURCES)))
IMAGE_OBJECTS := $(call objects,$(filter libimage/%,$(SOURCES)) $(CXX_SOURCES))

.PHONY: all demo check test browser sanitize races fuzz compare stacks bench deps lint typecheck \
	distcheck bare freebsd libdwarf format clean help linters has-build has-test
.DELETE_ON_ERROR:
.SECONDARY:

all: $(COMMANDS) $(LIBRARIES) $(PROBE) ## build the commands and the libraries; installs no packages

demo: ## install missing packages, build, and draw bundled logs
	$(Q)compat/packages install build
	$(Q)$(MAKE) all
	$(BUILD)/bin/pmcgraph testdata/demo.pmclog -r testdata/roots/amd64 -o $(BUILD)/demo.svg
	$(BUILD)/bin/pmcgraph testdata/stall.pmclog.xz -r testdata/roots/amd64 -o $(BUILD)/demo.html \
	    --with-source --source-dir testdata/roots/source
	@echo "Open $(abspath $(BUILD))/demo.html or demo.svg in a browser."

check: deps ## install missing packages, build, and run the tests
	$(Q)$(MAKE) test

test: all $(TEST_PROGRAMS) $(if $(findstring allocfail,$(TESTS)),$(ALLOCFAIL_PROGRAMS))
test: ## run the tests, or those in TESTS; installs no packages
	$(Q)BUILD=$(BUILD) tests/run $(TESTS)

browser: ## install missing packages, and run the tests in Chromium
	$(Q)compat/packages install build test browser
	$(Q)$(MAKE) tests/browser/node_modules
	$(Q)$(MAKE) test TESTS=browser

tests/browser/node_modules: tests/browser/package-lock.json
	$(Q)cd tests/browser && npm ci --ignore-scripts --no-audit --no-fund
	$(Q)touch $@

distcheck: ## install missing packages, and install from a tarball, a .deb and a clone
	$(Q)compat/packages install build test deb
	$(Q)$(MAKE) test TESTS=packages

bare: dist ## as root, run demo and check on a new Debian, and install the package there
	$(Q)compat/packages install bare
	$(Q)tests/bare $(TARBALL)

# gcc's shared runtime of UBSan adds a fifth to the time of a short command. clang's is static.
sanitize: STATIC_UBSAN = $(if $(findstring clang,$(shell $(CC) --version)),,-static-libubsan)
sanitize: ## run the tests under ASan and UBSan, and make each allocation fail in turn
	$(Q)$(MAKE) test BUILD=$(BUILD)/sanitize TESTS="$(or $(TESTS),allocfail unit commands)" \
	    CFLAGS="-O1 -g1 $(SANITIZERS)" LDFLAGS="$(LDFLAGS) $(STATIC_UBSAN)"

races: ## run the tests that use threads under ThreadSanitizer
	$(Q)$(MAKE) test BUILD=$(BUILD)/races TESTS="$(or $(TESTS),threads)" \
	    CFLAGS="-O1 -g1 -fsanitize=thread"

# Runs are kept short by a lower limit on decompression, and by not tracing
# comparisons, most of which are the sanitizers' own. Even small logs are prescanned.
fuzz: ## install missing packages, and run each fuzz target for FUZZ_SECONDS
	$(Q)compat/packages install build fuzz
	$(Q)$(MAKE) $(FUZZ_SOURCES:tests/fuzz/%.c=fuzz-%) BUILD=$(BUILD)/fuzz CC=clang \
	    CFLAGS="$(FUZZ_CFLAGS) $(SANITIZERS) -fsanitize-coverage=inline-8bit-counters,pc-table \
	    -DLIMIT_UNPACKED_FREELY=65536 -DPRESCAN_RUN_MIN=64"

fuzz-%: $(BUILD)/tests/fuzz/%
	$(Q)tests/fuzz/run $< $(FUZZ_SECONDS)

compare: ## install missing packages, and compare names and lines with other tools'
	$(Q)compat/packages install build test compare
	$(Q)$(MAKE) $(BUILD)/tests/symbolize
	$(Q)PATH=$(abspath $(BUILD))/tests:$$PATH tests/compare 20000 $(FILES)
	$(Q)PATH=$(abspath $(BUILD))/tests:$$PATH tests/toolchains 20000

stacks: ## install missing packages, and compare the recorder's stacks with perf's, on Linux
	$(Q)compat/packages install build peers perf stacks
	$(Q)$(MAKE) all
	$(Q)PATH=$(abspath $(BUILD))/bin:$$PATH python3 tests/stock/compare.py

bench: ## install missing packages, and time the commands on large logs
	$(Q)compat/packages install build test compare bench perf peers browser stacks
	$(Q)$(MAKE) all tests/browser/node_modules $(addprefix $(BUILD)/tests/,bench/biglog mklog symbolize)
	$(Q)BUILD=$(BUILD) FILES="$(FILES)" tests/bench/run $(PARTS)

deps: ## install the packages that the build and the tests need
	$(Q)compat/packages install build test

lint: linters $(EMBEDDED) ## run the linters on all code and the manual pages
	$(Q)BUILD=$(BUILD) tests/lint $(ALL_CPPFLAGS) -std=c11

# gcc's warnings need the optimizer; a build with WERROR=1 gives those.
typecheck: linters $(EMBEDDED) ## check the source with clang, warnings as errors, tsc and mypy
	$(Q)echo $(HOST_SOURCES) | xargs -P $(HOST_CPUS) -n 20 clang -fsyntax-only -Werror \
	    $(ALL_CPPFLAGS) $(ALL_CFLAGS)
	$(Q)clang -fsyntax-only -Werror $(ALL_CPPFLAGS) $(ALL_CXXFLAGS) $(CXX_SOURCES)
	$(Q)tests/browser/node_modules/.bin/tsc --checkJs -p tests/browser
	$(Q)mypy --strict --cache-dir $(BUILD)/mypy docs/examples/*.py

freebsd: all linters ## compile every source for FreeBSD, and check its record layouts
	$(Q)BUILD=$(BUILD) tests/freebsd/run compile $(EXAMPLES) $(TEST_SOURCES) \
	    $(call without_folder,linux,$(SOURCES))
	$(Q)BUILD=$(BUILD) tests/freebsd/run c++ $(CXX_SOURCES)
	$(Q)BUILD=$(BUILD) tests/freebsd/run layouts

# Debian's libdwarf has the interface of FreeBSD's package, which stops at DWARF 4.
libdwarf: NAME_TESTS := $(patsubst %,tests/commands/%.sh,annotate builds cases debugfiles dwarf names toolchains)
libdwarf: linters all $(TEST_PROGRAMS)
libdwarf: ## run the tests of names with libdwarf's current interface, and without DWARF 5
	$(call copy_without_dwarf,$(BUILD)/current)
	$(Q)$(MAKE) test BUILD=$(BUILD)/current WERROR=1 TESTS="$(NAME_TESTS)" \
	    CPPFLAGS="-isystem $(LIBDWARF)/include" \
	    LDFLAGS="-L$(LIBDWARF)/lib -Wl,-rpath,$(LIBDWARF)/lib"
	$(Q)readelf -d $(BUILD)/current/bin/pmcgraph | grep -q 'libdwarf\.so\.[2-9]'
	$(call copy_without_dwarf,$(BUILD)/dwarf4)
	$(Q)$(MAKE) test BUILD=$(BUILD)/dwarf4 WERROR=1 TESTS="$(NAME_TESTS)" \
	    CPPFLAGS=-DSHIM_DWARF_VERSION=4

# Starts another build from this one's objects. Those that see libdwarf's header are outdated.
define copy_without_dwarf
$(Q)rm -rf $(1) && mkdir $(1) && cp -Rp $(BUILD)/obj $(BUILD)/embed $(1)
$(Q)grep -rl --include='*.d' dwarfshim.h $(1) | sed 's/d$$/o/' | xargs touch -t 200001010000
endef

format: ## format the C code
	$(Q)clang-format -i $(SOURCES) $(CXX_SOURCES) $(TEST_SOURCES) $(FUZZ_SOURCES) \
	    $(ALLOCFAIL_SOURCE) $(HEADERS) $(wildcard tests/workload/*.[ch]* tests/stock/*.cc tests/freebsd/*.c docs/examples/*.c*)

clean: ## remove what was built
	$(Q)rm -rf $(BUILD)

help: ## list the targets
	@awk -F ':.*## ' '/^[a-z]+:.*## / { printf "%-10s %s\n", $$1, $$2 }' \
	    GNUmakefile compat/packaging/install.mk
	@echo "V=1 shows each command, and WERROR=1 makes warnings errors."
	@echo "CC, CFLAGS, CPPFLAGS and LDFLAGS are honoured."

linters:
	$(Q)compat/packages install build test browser lint
	$(Q)$(MAKE) tests/browser/node_modules
	$(Q)command -v zig >/dev/null || \
	    micromamba create -y -q -p $(abspath $(BUILD))/zig -c conda-forge zig
	$(Q)[ -e $(LIBDWARF)/include/libdwarf.h ] || \
	    micromamba create -y -q -p $(LIBDWARF) -c conda-forge --no-deps libdwarf libdwarf-dev

has-build has-test:
	$(Q)compat/packages check $(@:has-%=%)

$(call objects,$(TEST_SOURCES)): | has-test
$(BUILD)/obj/%.o: %.c GNUmakefile | has-build $(EMBEDDED)
	$(Q)mkdir -p $(@D)
	$(Q)$(CC) $(ALL_CPPFLAGS) $(ALL_CFLAGS) -MMD -MP -c $< -o $@

$(BUILD)/obj/%.o: %.cc GNUmakefile | has-build
	$(Q)mkdir -p $(@D)
	$(Q)$(CC) $(ALL_CPPFLAGS) $(ALL_CXXFLAGS) -MMD -MP -c $< -o $@

# Bytes, as the inside of an array's initializer.
AS_INITIALIZER := od -A n -v -t u1 | sed 's/[0-9][0-9]*/&,/g'
$(BUILD)/embed/%.inc: tools/formats/%
	$(Q)mkdir -p $(@D)
	$(Q)<$< $(AS_INITIALIZER) >$@

# A page's modules become one script, with its main.js last. So their names must all differ,
# and only main.js may use another module while it loads.
$(BUILD)/embed/%/script.inc: $(sort $(call files_in,tools/formats,*.js))
	$(Q)mkdir -p $(@D)
	$(Q){ echo '"use strict"; {'; \
	    sed '/^import .*;$$/d; /^import /,/;$$/d; /^[	 ]*\/\*\*.*\*\/$$/d; /^[	 ]*\/\*\*$$/,/\*\/$$/d; s/^export //' \
	    $(filter-out %/main.js,$(filter tools/formats/web/% tools/formats/$*/%,$^)) \
	    tools/formats/$*/main.js; echo '}'; } | $(AS_INITIALIZER) >$@

$(BUILD)/obj/libpmclog.a: $(LOG_OBJECTS)
$(BUILD)/obj/libimage.a: $(IMAGE_OBJECTS)
$(BUILD)/obj/tools.a: $(filter-out $(PROBE_OBJECTS),\
	$(call objects,$(filter-out $(MAINS),$(filter tools/%,$(HOST_SOURCES)))))
$(ARCHIVES):
	$(archive)

define archive
$(Q)mkdir -p $(@D)
$(Q)rm -f $@
$(Q)$(AR) qcs $@ $^
endef

define link
$(Q)mkdir -p $(@D)
$(Q)$(CC) $(ALL_CFLAGS) $(LDFLAGS) $(HOST_LDFLAGS) $^ $(LIBS) $(1) -o $@
endef

$(BUILD)/bin/pmclog-record: LIBS += $(HOST_RECORDER_LIBS)
$(BUILD)/bin/%: $(BUILD)/obj/tools/%.o $(ARCHIVES)
	$(call link)

# The probe goes into programs that have no sanitizer. It binds nothing lazily, since
# it runs in signal handlers, and it starts first, to see what constructors allocate.
$(PROBE) $(PROBE_OBJECTS): ALL_CFLAGS := $(filter-out -fsanitize%,$(ALL_CFLAGS)) -fPIC \
	-fvisibility=hidden -ftls-model=initial-exec -fasynchronous-unwind-tables
# A package's libunwind.h must not hide that of FreeBSD's base system.
$(PROBE_OBJECTS): ALL_CPPFLAGS := $(subst -isystem /usr/local/include,,$(ALL_CPPFLAGS))
$(PROBE): $(PROBE_OBJECTS)
	$(Q)mkdir -p $(@D)
	$(Q)$(CC) $(ALL_CFLAGS) $(filter-out -fsanitize% -static,$(LDFLAGS)) -shared \
	    -static-libgcc -Wl,-soname,$(@F),--exclude-libs,ALL \
	    -Wl,-z,defs,-z,now,-z,nodelete,-z,initfirst \
	    $^ $(HOST_PROBE_LDFLAGS) $(HOST_LIBS) -o $@

# -rdynamic lets a test stand in for a library that is opened with dlopen.
$(BUILD)/tests/%: $(BUILD)/obj/tests/%.o $(ARCHIVES)
	$(call link,-lcmocka -rdynamic)

WRAPPED := main malloc calloc realloc reallocarray strdup strndup asprintf vasprintf
$(BUILD)/tests/allocfail/%: $(BUILD)/obj/tools/%.o $(call objects,$(ALLOCFAIL_SOURCE)) $(ARCHIVES)
	$(call link,$(WRAPPED:%=-Xlinker --wrap=%))

$(BUILD)/tests/allocfail/analyses: $(call objects,tests/analyses.c $(ALLOCFAIL_SOURCE)) $(ARCHIVES)
	$(call link,$(WRAPPED:%=-Xlinker --wrap=%))

$(BUILD)/tests/fuzz/%: $(BUILD)/obj/tests/fuzz/%.o $(ARCHIVES)
	$(call link,-fsanitize=fuzzer)

include compat/libraries.mk compat/packaging/install.mk
-include $(patsubst %.o,%.d,$(call objects,$(SOURCES) $(CXX_SOURCES) $(TEST_SOURCES) \
	$(FUZZ_SOURCES) $(ALLOCFAIL_SOURCE)))
