# macOS. Homebrew keeps OpenBLAS, which holds LAPACKE, and Lua 5.4 out of its main prefix.

include mk/system/posix.mk

BREW := $(shell brew --prefix 2>/dev/null)
DEPS := $(or $(DEPS),$(if $(BREW),$(BREW)/opt/openblas $(BREW)/opt/lua@5.4 $(BREW)))
FEATURES += -D_DARWIN_C_SOURCE -DPL_XGBOOST='"$(firstword $(wildcard $(DEPS:%=%/lib/libxgboost.dylib)) libxgboost.dylib)"'
SYSTEM_LIBS = -liconv
MODULE_FLAGS = -bundle -undefined dynamic_lookup
