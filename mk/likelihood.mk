# A law, a baseline or a kind of cure is known by the `const pl_law pl_law_NAME` (and so on) that its file defines.

PIECE_LISTS = $(patsubst %,$(BUILD)/generated/%.inc,law baseline cure)

$(PIECE_LISTS): $(BUILD)/generated/%.inc: src/likelihood/%s $(wildcard src/likelihood/*/*.c)
	@mkdir -p $(@D)
	@sed -n 's/^const pl_$* pl_$*_\([a-z_]*\) =.*/PIECE(\1)/p' $</*.c > $@

$(call objects,$(call sources,src tests examples)): | $(PIECE_LISTS)
