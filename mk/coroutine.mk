$(BUILD)/tests/coroutine_test: $(BINDING_OBJECTS)
$(BUILD)/tests/coroutine_test: LIBS += $(LUA_LIBS)
