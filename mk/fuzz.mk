# make fuzz        run each target in tests/fuzz/targets for FUZZ_SECONDS of CPU time, under ASan and UBSan; needs clang
# make fuzz-text   just that one. Findings and the corpus stay in build/fuzz/NAME.

FUZZ_SECONDS ?= 600
FUZZ_TARGETS := $(basename $(notdir $(wildcard tests/fuzz/targets/*.lua)))
FUZZER = $(BUILD)/fuzz/harness

.PHONY: fuzz fuzzer
fuzz: $(addprefix fuzz-,$(FUZZ_TARGETS))

fuzzer:
	@$(MAKE) --no-print-directory BUILD=$(BUILD)/fuzz CC=clang CFLAGS="$(SANITIZE) -fsanitize=fuzzer-no-link" $(FUZZER)

$(BUILD)/harness: $(call objects,tests/fuzz/harness.c) $(BINDING_OBJECTS) $(LIBRARY)
	@$(CC) $(CFLAGS) -fsanitize=fuzzer $^ $(LIBS) $(LUA_LIBS) -o $@

fuzz-%: fuzzer
	@tests/fuzz/run.sh $(FUZZER) $* $(BUILD)/fuzz/$* $(FUZZ_SECONDS)
