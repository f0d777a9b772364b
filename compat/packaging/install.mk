# Installing and packaging. docs/install.md has the variables.
PREFIX ?= /usr/local
BINDIR = $(PREFIX)/bin
LIBDIR = $(PREFIX)/lib
INCLUDEDIR = $(PREFIX)/include
DATADIR = $(PREFIX)/share
MANDIR = $(DATADIR)/man
DOCDIR = $(DATADIR)/doc/pmckit
BASHDIR = $(DATADIR)/bash-completion/completions
ZSHDIR = $(DATADIR)/zsh/site-functions
PKGCONFIGDIR = $(HOST_PKGCONFIGDIR)
LDCONFIG = $(HOST_LDCONFIG)

TARBALL := $(BUILD)/pmckit-$(VERSION).tar.gz

# settings NAME...: as a command's environment, whatever characters the values have.
settings = $(foreach name,$(1),$(name)='$(subst ','\'',$($(name)))')
INSTALL_SETTINGS = $(call settings,BUILD VERSION SOVERSION LOG_LIBS IMAGE_LIBS \
	HOST_LATE_LIBS HOST_LDFLAGS DESTDIR PREFIX BINDIR LIBDIR INCLUDEDIR MANDIR DOCDIR \
	BASHDIR ZSHDIR PKGCONFIGDIR LDCONFIG)

.PHONY: install uninstall dist deb

install: all ## build, and install under PREFIX (/usr/local), staged in DESTDIR
	$(Q)$(INSTALL_SETTINGS) compat/packaging/install add

uninstall: ## remove what install put there
	$(Q)$(INSTALL_SETTINGS) compat/packaging/install remove

dist: ## pack the source as a tarball
	$(Q)compat/packaging/dist $(TARBALL)
	@echo $(TARBALL)

deb: dist ## install missing packages, and build a Debian package
	$(Q)compat/packages install build deb
	$(Q)compat/packaging/debian/make $(TARBALL)
