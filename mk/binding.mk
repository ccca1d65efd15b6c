# A checksum of all the sources, by which a study tells the results of two builds apart.
CHECKSUMMED := $(sort $(shell find include lua src -name '*.[ch]' -o -name '*.lua'))
$(BUILD)/generated/checksum.inc: $(CHECKSUMMED)
	@mkdir -p $(@D)
	@printf '"%08x"\n' $$(cat $^ | cksum | cut -d' ' -f1) > $@
$(call objects,src/bind/primitives/system/checksum.c) $(BUILD)/tidy/src/bind/primitives/checksum.ok: $(BUILD)/generated/checksum.inc

$(BUILD)/tests/coroutine_test: $(BINDING_OBJECTS)
$(BUILD)/tests/coroutine_test: LIBS += $(LUA_LIBS)
