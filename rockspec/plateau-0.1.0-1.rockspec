rockspec_format = "3.0"
package = "plateau"
version = "0.1.0-1"

-- `make rock` writes this archive. `luarocks make` builds the checkout and does not read it.
source = { url = "plateau-0.1.0.tar.gz" }

description = {
  summary = "Mixture cure models with FDR-controlled gene selection, and a Stata-style prompt",
  detailed = [[
    Fits mixture cure models to clinical and genomic data, selects genes with model-X knockoffs, and validates the
    result. Installs the Lua module and the plateau executable.
  ]],
  license = "MIT",
}

supported_platforms = { "unix" }
dependencies = { "lua >= 5.4, < 5.5" }

-- packages.txt names the packages that hold these. The optional libraries are used if they lie beside any of them.
external_dependencies = {
  OPENBLAS = { library = "openblas" },
  LAPACKE = { header = "lapacke.h" },
  GSL = { header = "gsl/gsl_rng.h" },
  ZLIB = { header = "zlib.h" },
  READSTAT = { header = "readstat.h" },
  ZIP = { header = "zip.h" },
  EXPAT = { header = "expat.h" },
  JANSSON = { header = "jansson.h" },
  EDIT = { header = "histedit.h" },
}

build = {
  type = "make",
  build_target = "parallel",
  install_target = "install-lua",
  variables = {
    BUILD = "build/luarocks",
    CFLAGS = "$(CFLAGS)",
    LUA = "$(LUA)",
    LUA_CFLAGS = "-I$(LUA_INCDIR)",
    INCDIRS = "$(OPENBLAS_INCDIR) $(LAPACKE_INCDIR) $(GSL_INCDIR) $(ZLIB_INCDIR) $(READSTAT_INCDIR) "
      .. "$(ZIP_INCDIR) $(EXPAT_INCDIR) $(JANSSON_INCDIR) $(EDIT_INCDIR)",
    LIBDIRS = "$(LUA_INCDIR)/../lib $(OPENBLAS_LIBDIR) $(LAPACKE_LIBDIR) $(GSL_LIBDIR) $(ZLIB_LIBDIR) $(READSTAT_LIBDIR) "
      .. "$(ZIP_LIBDIR) $(EXPAT_LIBDIR) $(JANSSON_LIBDIR) $(EDIT_LIBDIR)",
  },
  install_variables = { BINDIR = "$(BINDIR)", LUA_CMODDIR = "$(LIBDIR)", LUA_LMODDIR = "$(LUADIR)" },
  copy_directories = { "docs", "examples" },
}
