# Two readers need a library that a build may lack. Without it, reading such a file names the library.
# make RDATA= FREEXL=   builds without them even if they are installed

has_header = $(shell $(CC) $(CPPFLAGS) -E -include stddef.h -include $(1) -x c /dev/null >/dev/null 2>&1 && echo yes)
RDATA := $(call has_header,rdata/rdata.h)
FREEXL := $(call has_header,freexl.h)

LIBS += $(if $(RDATA),-lrdata) $(if $(FREEXL),-lfreexl)
READER_FLAGS = $(if $(RDATA),-DPL_WITH_RDATA) $(if $(FREEXL),-DPL_WITH_FREEXL)
$(call objects,src/io/r_data.c src/io/xls_texts.c): LANGUAGE += $(READER_FLAGS)

# Installing a library later compiles its reader again.
READERS_FOUND = $(BUILD)/generated/readers-$(RDATA)-$(FREEXL)
$(READERS_FOUND):
	@mkdir -p $(@D) && rm -f $(@D)/readers-* && touch $@
$(call objects,src/io/r_data.c src/io/xls_texts.c): $(READERS_FOUND)
