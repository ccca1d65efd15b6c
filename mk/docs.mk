# make docs   rewrite docs/reference.md from the declarations of the commands and functions

.PHONY: docs
docs: all
	@$(EXECUTABLE) tools/reference.lua > $(BUILD)/reference.md
	@mv $(BUILD)/reference.md docs/reference.md
