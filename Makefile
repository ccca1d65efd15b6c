# make        build the C library, the Lua module and build/plateau; installs nothing
# make demo   install what is missing, then analyse a simulated cohort
# make test   install what is missing, then run every test
# The other targets are in mk/, and docs/install.md has the variables.

BUILD ?= build
CFLAGS ?= -O2 -g
JOBS ?= $(shell getconf _NPROCESSORS_ONLN)

# The prefixes that hold the libraries, if the system's own folders do not. tools/setup.sh may have made .deps.
DEPS ?= $(abspath $(wildcard .deps))
SYSTEM ?= $(or $(filter linux darwin,$(shell uname -s | tr A-Z a-z)),posix)
include mk/system/$(SYSTEM).mk

in_deps = $(wildcard $(foreach name,$(1),$(DEPS:%=%/$(name))))
ifeq ($(origin CC),default)
CC := $(firstword $(call in_deps,bin/cc) cc)
endif
ifneq ($(DEPS),)
export PATH := $(subst $() ,:,$(DEPS:%=%/bin)):$(PATH)
endif
LUA_HEADER := $(firstword $(call in_deps,include/lua5.4/lua.h include/lua/lua.h include/lua.h))
LUA ?= $(if $(LUA_HEADER),$(firstword $(call in_deps,bin/lua5.4 bin/lua)),lua5.4)
LUA_CFLAGS ?= $(if $(LUA_HEADER),-I$(dir $(LUA_HEADER)),$(shell pkg-config --cflags lua5.4))

# The rockspec gives INCDIRS and LIBDIRS. Naming the compiler's own folders would change its order of search.
FOUND_INCDIRS := $(filter-out /usr/include,$(sort $(INCDIRS)) $(call in_deps,include))
FOUND_LIBDIRS := $(filter-out /usr/lib /usr/lib64 /usr/lib/%-linux-gnu,$(sort $(realpath $(LIBDIRS))) $(call in_deps,lib64 lib))
has_library = $(wildcard $(FOUND_LIBDIRS:%=%/lib$(1).so) $(FOUND_LIBDIRS:%=%/lib$(1).a) $(FOUND_LIBDIRS:%=%/lib$(1).dylib))
LUA_LIBS ?= $(if $(call has_library,lua5.4),-llua5.4,$(if $(call has_library,lua),-llua,$(shell pkg-config --libs lua5.4)))
BLAS_CFLAGS ?= $(if $(wildcard $(FOUND_INCDIRS:%=%/cblas.h)),,$(shell pkg-config --cflags openblas))
DEPS_CFLAGS := $(patsubst -I%,-isystem %,$(LUA_CFLAGS) $(BLAS_CFLAGS) $(FOUND_INCDIRS:%=-I%))
DEPS_LDFLAGS := $(foreach folder,$(FOUND_LIBDIRS),-L$(folder) -Wl,-rpath,$(folder))

WARNINGS = -Wall -Wextra -Wpedantic -Wshadow -Wstrict-prototypes -Wvla $(if $(filter true,$(CI)),-Werror)
# Clang warns of each simd loop that it leaves scalar.
WARNINGS += $(if $(findstring clang,$(CC) $(SYSTEM:darwin=clang)),-Wno-pass-failed)
INCLUDES := -Iinclude -Isrc -I$(BUILD)/generated $(DEPS_CFLAGS)
LANGUAGE = -std=c11 $(FEATURES)
# Without errno and traps, loops with branches, exp and log can use vector instructions; IEEE results are kept.
ARITHMETIC = -fopenmp-simd -fno-math-errno -fno-trapping-math -ffp-contract=fast
COMPILE = $(CC) $(LANGUAGE) $(INCLUDES) $(WARNINGS) $(ARITHMETIC) -fPIC -fno-semantic-interposition $(CPPFLAGS) $(CFLAGS)
# OpenBLAS comes before GSL, so that cblas_* resolves to it and not to GSL's slow copy.
LIBS = $(DEPS_LDFLAGS) -pthread -lopenblas $(SYSTEM_LIBS) -lgsl -lz -lreadstat -lzip -lexpat -ljansson -lm

sources = $(sort $(shell find $(1) -name '*.c'))
objects = $(patsubst %.c,$(BUILD)/objects/%.o,$(1))
LIBRARY_OBJECTS := $(call objects,$(filter-out src/bind/% src/cli/% src/system/%,$(call sources,src)) $(SYSTEM_SOURCES))
BINDING_OBJECTS := $(call objects,$(call sources,src/bind))
PRIMITIVES := $(sort $(basename $(notdir $(call sources,src/bind/primitives))))

SETUP = DEPS="$(DEPS)" tools/setup.sh
LIBRARY = $(BUILD)/libplateau.a
MODULE = $(BUILD)/lib/plateau/core.so

.PHONY: all clean
.DELETE_ON_ERROR:
all: $(LIBRARY) $(MODULE)

$(BUILD)/objects/%.o: %.c
	@mkdir -p $(@D)
	@echo "cc $<"
	@$(COMPILE) -MMD -MP -c $< -o $@

$(LIBRARY): $(LIBRARY_OBJECTS)
	@rm -f $@
	@$(AR) rcs $@ $^

$(MODULE): $(BINDING_OBJECTS) $(LIBRARY)
	@mkdir -p $(@D)
	@echo "link $@"
	@$(CC) $(CFLAGS) $(LDFLAGS) $(MODULE_FLAGS) $^ $(LIBS) -o $@

# Each file under src/bind/primitives has one registration table, named after the file.
$(BUILD)/generated/primitives.inc: $(shell find src/bind/primitives -type d)
	@mkdir -p $(@D)
	@printf 'PRIMITIVES(%s)\n' $(PRIMITIVES) > $@
$(call objects,src/bind/module.c): $(BUILD)/generated/primitives.inc

clean:
	rm -rf $(BUILD)

include $(sort $(wildcard mk/*.mk))
-include $(shell find $(BUILD)/objects -name '*.d' 2>/dev/null)
