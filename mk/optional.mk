# The libraries that a build may lack. Each is used if its header is found; without it, its feature names it.
# make RDATA= FREEXL= XLSXWRITER=   builds without them even if they are installed

has_header = $(shell $(CC) $(DEPS_CFLAGS) $(CPPFLAGS) -E -include stddef.h -include $(1) -x c /dev/null >/dev/null 2>&1 && echo yes)

LISTING = src/bind/primitives/system/libraries.c
built_from = $(call objects,$(1)) $(patsubst %.c,$(BUILD)/tidy/%.ok,$(1))
$(call built_from,$(LISTING)): private LANGUAGE += -DPL_OPTIONAL_LIBRARIES='"$(strip $(OPTIONAL_LIBRARIES))"'

# $(call optional,NAME,header,library,sources) compiles the sources with PL_WITH_NAME, and again when that changes.
define optional
$(1) := $$(call has_header,$(2))
OPTIONAL_LIBRARIES += $$(if $$($(1)),$(3))
$(call built_from,$(4)): private LANGUAGE += $$(if $$($(1)),-DPL_WITH_$(1))
$(call objects,$(4) $(LISTING)): $(BUILD)/generated/with-$(1)-$$($(1))
$(BUILD)/generated/with-$(1)-$$($(1)):
	@mkdir -p $$(@D) && rm -f $$(@D)/with-$(1)-* && touch $$@
endef

LIBS += $(addprefix -l,$(OPTIONAL_LIBRARIES))

$(eval $(call optional,RDATA,rdata/rdata.h,rdata,src/io/binary/r_data.c))
$(eval $(call optional,FREEXL,freexl.h,freexl,src/io/binary/xls_texts.c))
$(eval $(call optional,XLSXWRITER,xlsxwriter.h,xlsxwriter,src/io/export/workbook.c))
