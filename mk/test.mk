# make specs [ONLY=tests/model]   the busted specs
# make c-tests                    the C tests; make run-gmifs_test or make run-hostile runs one; EMULATOR=qemu-aarch64 runs them
# make sanitize                   the C tests under AddressSanitizer and UndefinedBehaviorSanitizer
# make races                      threaded work under ThreadSanitizer

# Tests that fail allocations need a linker that can wrap calloc.
STARVED := $(basename $(notdir $(shell grep -l failing_memory.h tests/c/*_test.c </dev/null)))
C_TESTS := $(filter-out $(if $(FAILING_MEMORY),,$(STARVED)),$(basename $(notdir $(wildcard tests/c/*_test.c))))
BINDING_SCRIPTS = $(if $(FAILING_MEMORY),starved_workflows starved_primitives hostile)
SANITIZE = -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all -DPL_NO_CLONES
IN_PARALLEL = --no-print-directory --output-sync=target -j$(JOBS)

.PHONY: test specs c-tests sanitize races
test:
	@$(SETUP) build test
	@$(MAKE) $(IN_PARALLEL) all c-tests
	@$(MAKE) --no-print-directory specs

# The specs run under, and call, whichever Lua 5.4 has busted.
specs: all
	@mkdir -p $(BUILD)/bin && ln -sf "$$(tools/setup.sh --lua-with-busted $(LUA))" $(BUILD)/bin/lua5.4
	@PATH="$(abspath $(BUILD))/bin:$$PATH" lua5.4 tests/run.lua $(ONLY)

# The slowest start first.
BINDING_RUNS := $(addprefix run-,$(BINDING_SCRIPTS))
PROGRAM_RUNS := $(addprefix run-,$(filter-out binding_test,$(C_TESTS)))
.PHONY: $(BINDING_RUNS) $(PROGRAM_RUNS)
c-tests: $(BINDING_RUNS) $(PROGRAM_RUNS) run-headers

# A program may include all the public headers at once.
.PHONY: run-headers
run-headers:
	@$(COMPILE) -fsyntax-only $(addprefix -include ,$(wildcard include/plateau/*.h)) -x c /dev/null

$(PROGRAM_RUNS): run-%: $(BUILD)/tests/%
	@$(EMULATOR) $<

$(BINDING_RUNS): run-%: $(BUILD)/tests/binding_test
	@rm -rf $(BUILD)/scratch/$* && mkdir -p $(BUILD)/scratch/$*
	@$(EMULATOR) $< tests/c/binding/$*.lua $(BUILD)/scratch/$*

sanitize:
	@LSAN_OPTIONS=suppressions=$(abspath tests/c/leaks.supp):print_suppressions=0 $(MAKE) $(IN_PARALLEL) BUILD=$(BUILD)/sanitize CFLAGS="$(SANITIZE)" c-tests

# A function with clones would be chosen before ThreadSanitizer has started.
races:
	@$(MAKE) $(IN_PARALLEL) BUILD=$(BUILD)/races CFLAGS="-O1 -g1 -fsanitize=thread -DPL_NO_CLONES" $(BUILD)/races/plateau
	@TSAN_OPTIONS=halt_on_error=1 $(BUILD)/races/plateau tests/c/binding/threads.lua 3

.SECONDARY: $(call objects,$(wildcard tests/c/*.c))
$(BUILD)/tests/%: $(BUILD)/objects/tests/c/%.o $(LIBRARY)
	@mkdir -p $(@D)
	@$(CC) $(CFLAGS) $(LDFLAGS) $(filter %.o,$^) $(LIBRARY) $(LIBS) -o $@

$(STARVED:%=$(BUILD)/tests/%): LIBS += $(FAILING_MEMORY)

$(BUILD)/tests/binding_test: $(BINDING_OBJECTS)
$(BUILD)/tests/binding_test: LIBS += $(LUA_LIBS)
