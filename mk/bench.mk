# make bench [SECTIONS="peers threads scaling"]   the tables of docs/performance.md; run it on an idle machine

.PHONY: bench
bench: all $(BUILD)/bench/kernels
	@$(BUILD)/plateau tests/bench/speed.lua $(BUILD)/bench $(SECTIONS)
	@echo
	@$(BUILD)/plateau tests/bench/read.lua $(BUILD)/bench
	@$(BUILD)/bench/kernels

$(BUILD)/bench/kernels: $(call objects,tests/bench/kernels.c) $(LIBRARY)
	@mkdir -p $(@D)
	@$(CC) $(CFLAGS) $(LDFLAGS) $^ $(LIBS) -o $@
