# make bench-frames   the figures of docs/preparing.md, beside data.table; about a minute on an idle machine.

.PHONY: bench-frames
bench-frames: all
	@mkdir -p $(BUILD)/bench
	@$(BUILD)/plateau tests/bench/frames.lua $(BUILD)/bench
