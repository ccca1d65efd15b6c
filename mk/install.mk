# make install [PREFIX=/usr/local] [DESTDIR=]   the program, the Lua module, the C library and the man page
# make uninstall                                removes them
# make rock                                     packs a source rock in build/rock
# make dist                                     packs the program with all that it needs in build/dist
# make install-test                             tries every way of installing
# make portable-test                            builds the POSIX path with clang, and runs the demo on it

PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
LIBDIR ?= $(PREFIX)/lib
INCLUDEDIR ?= $(PREFIX)/include
MANDIR ?= $(PREFIX)/share/man
LUA_CMODDIR ?= $(PREFIX)/lib/lua/5.4
LUA_LMODDIR ?= $(PREFIX)/share/lua/5.4

VERSION := $(shell cut -d'"' -f2 lua/plateau/base/version.lua)
ROCKSPEC = plateau-$(VERSION)-1.rockspec
DISTRIBUTED = Makefile LICENSE packages.txt .busted docs examples include lua man mk rockspec src tests tools \
	$(wildcard README.md CHANGELOG.md)

# $(call put,MODE,FILES,FOLDER), with only what BSD's install has too.
put = mkdir -p "$(DESTDIR)$(3)" && install -m $(1) $(2) "$(DESTDIR)$(3)"

.PHONY: parallel install install-lua uninstall rock dist install-test portable-test
parallel:
	@$(MAKE) --no-print-directory -j$(JOBS) all

# What a rock holds.
install-lua: parallel
	$(call put,755,$(EXECUTABLE),$(BINDIR))
	$(call put,755,$(MODULE),$(LUA_CMODDIR)/plateau)
	@set -e; for folder in $(sort $(dir $(LUA_SOURCES:lua/%=%))); do \
		$(call put,644,lua/$$folder*.lua,$(LUA_LMODDIR)/$$folder); done

install: install-lua
	$(call put,644,include/plateau/*.h,$(INCLUDEDIR)/plateau)
	$(call put,644,$(LIBRARY),$(LIBDIR))
	$(call put,644,man/plateau.1,$(MANDIR)/man1)
	@printf '%s\n' "Name: plateau" "Description: Mixture cure models and knockoff selection" "Version: $(VERSION)" \
		'Cflags: -I"$(INCLUDEDIR)"' 'Libs: -L"$(LIBDIR)" -lplateau $(LIBS)' > $(BUILD)/plateau.pc
	$(call put,644,$(BUILD)/plateau.pc,$(LIBDIR)/pkgconfig)

uninstall:
	rm -f "$(DESTDIR)$(BINDIR)/plateau" "$(DESTDIR)$(MANDIR)/man1/plateau.1"
	rm -f "$(DESTDIR)$(LIBDIR)/libplateau.a" "$(DESTDIR)$(LIBDIR)/pkgconfig/plateau.pc"
	rm -rf "$(DESTDIR)$(INCLUDEDIR)/plateau" "$(DESTDIR)$(LUA_CMODDIR)/plateau" "$(DESTDIR)$(LUA_LMODDIR)/plateau"

# luarocks packs only an archive whose path is absolute.
rock:
	@rm -rf $(BUILD)/rock && mkdir -p $(BUILD)/rock/plateau-$(VERSION) && cp -R $(DISTRIBUTED) $(BUILD)/rock/plateau-$(VERSION)
	tar -czf $(BUILD)/rock/plateau-$(VERSION).tar.gz -C $(BUILD)/rock plateau-$(VERSION)
	sed 's|url = "|&file://$(abspath $(BUILD))/rock/|' rockspec/$(ROCKSPEC) > $(BUILD)/rock/$(ROCKSPEC)
	cd $(BUILD)/rock && luarocks --lua-version=5.4 pack $(ROCKSPEC)

ARCHIVE = $(BUILD)/dist/plateau-$(VERSION)-linux-$(shell uname -m)
dist:
	@$(SETUP) build
	@$(MAKE) --no-print-directory parallel
	@tools/dist/pack.sh $(EXECUTABLE) $(ARCHIVE)

install-test: dist
	@$(SETUP) install-test
	@tests/install/archive.sh $(ARCHIVE).tar.gz
	@tests/install/run.sh $(DISTRIBUTED)

# As on a Mac or with conda-forge: clang, no GNU extensions, and two optional libraries missing.
portable-test:
	@$(SETUP) build install-test
	@$(MAKE) --no-print-directory -j$(JOBS) BUILD=$(BUILD)/portable SYSTEM=posix CC=clang CFLAGS=-O1 RDATA= XLSXWRITER= \
		run-demo >$(BUILD)/portable.log || { tail $(BUILD)/portable.log; exit 1; }
	@$(BUILD)/portable/plateau tests/install/portable.lua $(BUILD)/portable
	@LUA_PATH='lua/?.lua;lua/?/init.lua' LUA_CPATH='$(BUILD)/portable/lib/?.so' \
		$(LUA) tests/install/portable.lua $(BUILD)/portable
