# make bench [SECTIONS="cure glmnet threads scaling"]   the tables of docs/benchmarks/speed.md; run it on an idle machine.
# With every peer installed it takes about 25 minutes, and keeps 2 GB of inputs in build/bench.

.PHONY: bench
bench: all $(BUILD)/bench/kernels
	@$(BUILD)/plateau tests/bench/speed.lua $(BUILD)/bench $(SECTIONS) > $(BUILD)/bench/speed.md
	@cat $(BUILD)/bench/speed.md
	@if grep -q Growth $(BUILD)/bench/speed.md; then \
		gnuplot -c tests/bench/scaling.gp $(BUILD)/bench/speed.md $(BUILD)/bench/scaling.png; fi
	@echo
	@$(BUILD)/bench/kernels

$(BUILD)/bench/kernels: $(call objects,tests/bench/kernels.c) $(LIBRARY)
	@mkdir -p $(@D)
	@$(CC) $(CFLAGS) $(LDFLAGS) $^ $(LIBS) -o $@

# make bench-commands [SECTIONS="small tall taller wide flat flatter examples"] [ONLY="sort merge"]
#   the tables of docs/benchmarks/commands.md; about ten minutes
.PHONY: bench-commands
bench-commands: all
	@mkdir -p $(BUILD)/bench
	@ONLY='$(ONLY)' $(BUILD)/plateau tests/bench/commands.lua $(BUILD)/bench $(SECTIONS)
