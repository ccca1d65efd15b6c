# make specs [ONLY=tests/model]   the busted specs
# make c-tests                    the C tests
# make sanitize                   the C tests under AddressSanitizer and UndefinedBehaviorSanitizer

BUSTED = $(LUA) $(shell command -v busted)
C_TESTS := $(patsubst tests/c/%.c,$(BUILD)/tests/%,$(wildcard tests/c/*_test.c))
SANITIZE = -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all -DPL_NO_CLONES

.PHONY: test specs c-tests sanitize
test:
	@tools/setup.sh build test
	@$(MAKE) --no-print-directory -j$(JOBS) all $(C_TESTS)
	@$(MAKE) --no-print-directory c-tests specs

specs: all
	@$(BUSTED) $(ONLY)

c-tests: $(C_TESTS)
	@set -e; for program in $^; do $$program; done

sanitize:
	@$(MAKE) --no-print-directory -j$(JOBS) BUILD=$(BUILD)/sanitize CFLAGS="$(SANITIZE)" c-tests

.SECONDARY: $(call objects,$(wildcard tests/c/*.c))
$(BUILD)/tests/%: $(BUILD)/objects/tests/c/%.o $(LIBRARY)
	@mkdir -p $(@D)
	@$(CC) $(CFLAGS) $(LDFLAGS) $(filter %.o,$^) $(LIBRARY) $(LIBS) -o $@

MEMORY_TESTS := $(patsubst tests/c/%.c,$(BUILD)/tests/%,$(shell grep -l failing_memory.h tests/c/*_test.c </dev/null))
$(MEMORY_TESTS): LDFLAGS += -Wl,--wrap=calloc

$(BUILD)/tests/binding_test: $(BINDING_OBJECTS)
$(BUILD)/tests/binding_test: LIBS += $(LUA_LIBS)
