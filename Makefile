# make        build the C library, the Lua module and build/plateau; installs nothing
# make demo   install what is missing, then analyse a simulated cohort
# make test   install what is missing, then run every test
# The other targets are in mk/.

BUILD ?= build
LUA ?= lua5.4
CFLAGS ?= -O2 -g
LUA_CFLAGS ?= $(shell pkg-config --cflags lua5.4)
BLAS_CFLAGS ?= $(shell pkg-config --cflags openblas)
JOBS ?= $(shell getconf _NPROCESSORS_ONLN)

WARNINGS = -Wall -Wextra -Wpedantic -Wshadow -Wstrict-prototypes -Wvla $(if $(filter true,$(CI)),-Werror)
INCLUDES := -Iinclude -Isrc -I$(BUILD)/generated $(patsubst -I%,-isystem %,$(LUA_CFLAGS) $(BLAS_CFLAGS))
LANGUAGE = -std=c11 -D_GNU_SOURCE
# Without errno and traps, loops with branches, exp and log can use vector instructions; IEEE results are kept.
ARITHMETIC = -fopenmp-simd -fno-math-errno -fno-trapping-math -ffp-contract=fast
COMPILE = $(CC) $(LANGUAGE) $(INCLUDES) $(WARNINGS) $(ARITHMETIC) -fPIC -fno-semantic-interposition $(CPPFLAGS) $(CFLAGS)
# OpenBLAS comes before GSL, so that cblas_* resolves to it and not to GSL's slow copy.
LIBS = -pthread -lopenblas -llapacke -lgsl -lz -lreadstat -lzip -lexpat -ljansson -lm

sources = $(sort $(shell find $(1) -name '*.c'))
objects = $(patsubst %.c,$(BUILD)/objects/%.o,$(1))
LIBRARY_OBJECTS := $(call objects,$(filter-out src/bind/% src/cli/%,$(call sources,src)))
BINDING_OBJECTS := $(call objects,$(call sources,src/bind))
PRIMITIVES := $(sort $(basename $(notdir $(wildcard src/bind/primitives/*.c))))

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

# nodelete: OpenBLAS keeps threads that outlive lua_close, so its code must stay mapped.
$(MODULE): $(BINDING_OBJECTS) $(LIBRARY)
	@mkdir -p $(@D)
	@echo "link $@"
	@$(CC) $(CFLAGS) $(LDFLAGS) -shared -Wl,-z,nodelete -Wl,-Bsymbolic $^ $(LIBS) -o $@

# Each file in src/bind/primitives has one registration table, named after the file.
$(BUILD)/generated/primitives.inc: src/bind/primitives
	@mkdir -p $(@D)
	@printf 'PRIMITIVES(%s)\n' $(PRIMITIVES) > $@
$(call objects,src/bind/module.c): $(BUILD)/generated/primitives.inc

clean:
	rm -rf $(BUILD)

include $(sort $(wildcard mk/*.mk))
-include $(shell find $(BUILD)/objects -name '*.d' 2>/dev/null)
