# Finds what --instrument needs: an x86-64, Zydis 4, and a demangler that can be linked in.
# Sets `no_instrumenter` to the reason why it cannot be built, or to nothing.

declare_part(PMPIPROF_ZYDIS "Use Zydis, for --instrument")
set(found "")
set(no_instrumenter "this pmpiprof was built without Zydis 4, which patching functions needs")
if(NOT CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64|amd64)$" OR NOT CMAKE_SIZEOF_VOID_P EQUAL 8)
  set(no_instrumenter "functions can be patched only on x86-64, not on ${CMAKE_SYSTEM_PROCESSOR}")
elseif(PMPIPROF_ZYDIS)
  # Version 4 brought this header.
  find_path(PMPIPROF_ZYDIS_INCLUDE_DIR Zydis/Encoder.h)
  find_library(PMPIPROF_ZYDIS_LIBRARY libZydis.so)
  # A shared C++ runtime could displace the one that a plugin of the program's brings later.
  execute_process(COMMAND "${CMAKE_C_COMPILER}" -print-file-name=libstdc++.a
                  OUTPUT_VARIABLE demangler OUTPUT_STRIP_TRAILING_WHITESPACE)
  if(PMPIPROF_ZYDIS_INCLUDE_DIR AND PMPIPROF_ZYDIS_LIBRARY AND IS_ABSOLUTE "${demangler}")
    set(found "${PMPIPROF_ZYDIS_LIBRARY}")
    set(no_instrumenter "")
  elseif(PMPIPROF_ZYDIS_INCLUDE_DIR AND PMPIPROF_ZYDIS_LIBRARY)
    set(no_instrumenter "this pmpiprof was built without libstdc++.a, which patching functions needs")
  endif()
endif()
report_part(PMPIPROF_ZYDIS Zydis "${found}" "--instrument; that also needs x86-64 and libstdc++.a")
