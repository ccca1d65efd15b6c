# make demo          the whole study on a simulated cohort, with its report in build/demo
# make demo-figure   redraw the README's figure from it

.PHONY: demo run-demo demo-figure
demo:
	@$(SETUP) build
	@$(MAKE) --no-print-directory -j$(JOBS) run-demo

run-demo: all
	@$(EXECUTABLE) examples/demo.lua $(BUILD)/demo

demo-figure: demo
	cp $(BUILD)/demo/demo.png docs/figures/demo.png
