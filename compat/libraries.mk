# libpmclog and libpmcimage as they are installed. Each shows only the names of its
# header, so libpmcimage has a private copy of the little that it borrows.
BORROWED := $(filter $(BUILD)/obj/libpmclog/support/% %/feed.o %/manifest.o %/note.o,$(LOG_OBJECTS))

# Names cannot be hidden in an object that waits for link-time optimization.
$(LOG_OBJECTS) $(IMAGE_OBJECTS): ALL_CFLAGS += -fPIC -fno-semantic-interposition -fno-lto

$(BUILD)/obj/pmclog.all.o: $(LOG_OBJECTS)
$(BUILD)/obj/pmcimage.all.o: $(IMAGE_OBJECTS) $(BORROWED)

# Names that start with _ are the compiler's, and some are shared between objects.
$(BUILD)/obj/pmclog.all.o $(BUILD)/obj/pmcimage.all.o: $(BUILD)/obj/%.all.o:
	$(Q)$(CC) $(filter -m% --target=%,$(CFLAGS)) -nostdlib -r $^ -o $@
	$(Q)$(OBJCOPY) -w -G '$*_*' $($*_CONSTANTS:%=-G '%') -G '_*' $@
pmclog_CONSTANTS := PMCLOG_* PMC_*
pmcimage_CONSTANTS := PMCIMAGE_*

$(BUILD)/embed/pmclog.constants.inc: libpmclog/pmclog.h
$(BUILD)/embed/pmcimage.constants.inc: libimage/pmcimage.h
$(BUILD)/embed/pmclog.constants.inc $(BUILD)/embed/pmcimage.constants.inc: compat/constants
	$(Q)mkdir -p $(@D)
	$(Q)compat/constants $(filter %.h,$^) >$@

$(BUILD)/lib/lib%.a: $(BUILD)/obj/%.all.o
	$(archive)

$(BUILD)/lib/libpmclog.so.$(SOVERSION): libpmclog/symbols.map
$(BUILD)/lib/libpmcimage.so.$(SOVERSION): libimage/symbols.map
$(BUILD)/lib/lib%.so.$(SOVERSION): $(BUILD)/obj/%.all.o
	$(Q)mkdir -p $(@D)
	$(Q)$(CC) $(ALL_CFLAGS) $(filter-out -static -pie,$(LDFLAGS)) $(HOST_LDFLAGS) -shared \
	    -Wl,-soname,$(@F),--version-script,$(filter %.map,$^) \
	    $(filter-out %.map,$^) $(filter-out $(HOST_LATE_LIBS),$($*_NEEDS)) -o $@

# A program's own run path does not serve its libraries, so this one looks beside itself.
$(BUILD)/lib/libpmcimage.so.$(SOVERSION): $(BUILD)/lib/libpmclog.so.$(SOVERSION)
pmcimage_NEEDS := $(IMAGE_LIBS) -Wl,--enable-new-dtags,-rpath,'$$ORIGIN'
pmclog_NEEDS := $(LOG_LIBS)

$(BUILD)/lib/lib%.so: $(BUILD)/lib/lib%.so.$(SOVERSION)
	$(Q)ln -sf $(<F) $@
