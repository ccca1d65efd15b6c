# build/plateau: Lua, the C module and every file of lua/ in one program.

EXECUTABLE = $(BUILD)/plateau
LUA_SOURCES := $(sort $(shell find lua -name '*.lua'))
CLI_OBJECTS := $(call objects,$(call sources,src/cli) $(START_SOURCES)) $(BUILD)/generated/sources.o

all: $(EXECUTABLE)

# A folder's time changes when a file leaves it.
$(BUILD)/generated/sources.c: tools/embed.lua $(LUA_SOURCES) $(sort $(dir $(LUA_SOURCES)))
	@mkdir -p $(@D)
	@$(LUA) tools/embed.lua $(LUA_SOURCES) > $@

$(BUILD)/generated/sources.o: $(BUILD)/generated/sources.c src/cli/cli.h
	@$(COMPILE) -c $< -o $@

$(EXECUTABLE): $(CLI_OBJECTS) $(BINDING_OBJECTS) $(LIBRARY)
	@echo "link $@"
	@$(CC) $(CFLAGS) $(LDFLAGS) $^ $(LIBS) $(LUA_LIBS) -ledit -o $@
