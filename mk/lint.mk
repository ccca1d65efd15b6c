# make format   rewrite all code in the project's style
# make lint     check the style, lint all code and type-check the Lua source

C_FILES := $(shell find include src tests examples -name '*.[ch]' 2>/dev/null)
LUA_FOLDERS := $(wildcard lua types tests tools examples)
TOOLS ?= .tools
STYLUA = $(TOOLS)/stylua/node_modules/.bin/stylua
LUALS = $(TOOLS)/luals/bin/lua-language-server
TIDY_STAMPS := $(patsubst %.c,$(BUILD)/tidy/%.ok,$(filter %.c,$(C_FILES)))

.PHONY: format lint lint-style lint-lua lint-types lint-c
format: $(STYLUA)
	@clang-format -i $(C_FILES)
	@$(STYLUA) $(LUA_FOLDERS)

lint:
	@$(SETUP) build lint
	@$(MAKE) --no-print-directory -j$(JOBS) lint-style lint-lua lint-types lint-c

lint-style: $(STYLUA)
	@clang-format --dry-run --Werror $(C_FILES)
	@$(STYLUA) --check $(LUA_FOLDERS)

lint-lua:
	@luacheck --quiet $(LUA_FOLDERS)

lint-types: $(LUALS)
	@$(LUALS) --check=. --checklevel=Warning --logpath=$(abspath $(BUILD))/luals

lint-c: $(TIDY_STAMPS)

# Depending on the object file repeats the check when a header changes.
$(BUILD)/tidy/%.ok: $(BUILD)/objects/%.o .clang-tidy
	@mkdir -p $(@D)
	@clang-tidy --quiet $*.c -- $(LANGUAGE) $(INCLUDES) >$@.log 2>&1 || { cat $@.log; exit 1; }
	@touch $@

$(STYLUA):
	npm install --silent --prefix $(TOOLS)/stylua @johnnymorganz/stylua-bin@2.5.2

$(LUALS):
	micromamba create --yes --quiet --prefix $(abspath $(TOOLS))/luals --channel conda-forge lua-language-server=3.17.1
