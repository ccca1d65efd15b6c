# Linux, with the GNU linker or one that takes its flags.

FEATURES = -D_GNU_SOURCE
SYSTEM_SOURCES = src/system/linux.c
START_SOURCES = src/system/linux_start.c
SYSTEM_LIBS = -llapacke -ldl $(if $(call has_library,iconv),-liconv)

# nodelete: OpenBLAS keeps threads that outlive lua_close, so its code must stay mapped.
# initfirst: see src/bind/blas_limit.c.
MODULE_FLAGS = -shared -Wl,-z,nodelete -Wl,-z,initfirst -Wl,-Bsymbolic
FAILING_MEMORY = -Wl,--wrap=calloc
