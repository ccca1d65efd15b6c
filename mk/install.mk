# make install [PREFIX=/usr/local] [DESTDIR=]   the program, the Lua module, the C library and the man page
# make uninstall                                removes them
# make rock                                     packs a source rock in build/rock
# make install-test                             tries every way of installing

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

.PHONY: parallel install install-lua uninstall rock install-test
parallel:
	@$(MAKE) --no-print-directory -j$(JOBS) all

# What a rock holds.
install-lua: parallel
	install -D $(EXECUTABLE) "$(DESTDIR)$(BINDIR)/plateau"
	install -D $(MODULE) "$(DESTDIR)$(LUA_CMODDIR)/plateau/core.so"
	@set -e; for file in $(LUA_SOURCES:lua/%=%); do install -D -m 644 lua/$$file "$(DESTDIR)$(LUA_LMODDIR)/$$file"; done

install: install-lua
	install -D -m 644 -t "$(DESTDIR)$(INCLUDEDIR)/plateau" include/plateau/*.h
	install -D -m 644 -t "$(DESTDIR)$(LIBDIR)" $(LIBRARY)
	install -D -m 644 -t "$(DESTDIR)$(MANDIR)/man1" man/plateau.1
	@printf '%s\n' "Name: plateau" "Description: Mixture cure models and knockoff selection" "Version: $(VERSION)" \
		'Cflags: -I"$(INCLUDEDIR)"' 'Libs: -L"$(LIBDIR)" -lplateau $(LIBS)' > $(BUILD)/plateau.pc
	install -D -m 644 -t "$(DESTDIR)$(LIBDIR)/pkgconfig" $(BUILD)/plateau.pc

uninstall:
	rm -f "$(DESTDIR)$(BINDIR)/plateau" "$(DESTDIR)$(MANDIR)/man1/plateau.1"
	rm -f "$(DESTDIR)$(LIBDIR)/libplateau.a" "$(DESTDIR)$(LIBDIR)/pkgconfig/plateau.pc"
	rm -rf "$(DESTDIR)$(INCLUDEDIR)/plateau" "$(DESTDIR)$(LUA_CMODDIR)/plateau" "$(DESTDIR)$(LUA_LMODDIR)/plateau"

# luarocks packs only an archive whose path is absolute.
rock:
	@mkdir -p $(BUILD)/rock
	tar -czf $(BUILD)/rock/plateau-$(VERSION).tar.gz --transform 's,^,plateau-$(VERSION)/,' $(DISTRIBUTED)
	sed 's|url = "|&file://$(abspath $(BUILD))/rock/|' rockspec/$(ROCKSPEC) > $(BUILD)/rock/$(ROCKSPEC)
	cd $(BUILD)/rock && luarocks --lua-version=5.4 pack $(ROCKSPEC)

install-test:
	@tests/install/run.sh $(DISTRIBUTED)
