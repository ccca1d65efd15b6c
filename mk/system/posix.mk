# Any other POSIX system. Without _GNU_SOURCE, a build of this on Linux fails if the code uses a GNU extension.

FEATURES = -D_XOPEN_SOURCE=700 -D_DEFAULT_SOURCE -D_REENTRANT
SYSTEM_SOURCES = src/system/posix.c
SYSTEM_LIBS = -llapacke $(if $(call has_library,iconv),-liconv)
MODULE_FLAGS = -shared
