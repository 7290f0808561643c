# Each fuzzer starts from seeds that the real writer of its format has just made.

add_executable(fuzz_seeds seeds.c)
target_link_libraries(fuzz_seeds PRIVATE synthetic io)
set_target_properties(fuzz_seeds PROPERTIES RUNTIME_OUTPUT_DIRECTORY .)
add_custom_target(fuzzers DEPENDS fuzz_seeds)

foreach(format spool chunks live cali)
  add_executable(fuzz_${format} ${format}.c pass_on.c)
  target_link_libraries(fuzz_${format} PRIVATE synthetic)
  target_link_options(fuzz_${format} PRIVATE -fsanitize=fuzzer)
  set_target_properties(fuzz_${format} PROPERTIES RUNTIME_OUTPUT_DIRECTORY .)
  add_dependencies(fuzzers fuzz_${format})

  set(seeds first.${format},second.${format})
  if(format STREQUAL spool)
    string(APPEND seeds ,shares.spool)
  elseif(format STREQUAL chunks)
    target_link_libraries(fuzz_chunks PRIVATE io)
  elseif(format STREQUAL cali)
    target_link_libraries(fuzz_cali PRIVATE io)
    # Caliper's own kinds of file come from the tests of reading.
    foreach(name ranks statistics)
      configure_file(../reading/cali/${name}.cali ${name}.cali COPYONLY)
      string(APPEND seeds ,${name}.cali)
    endforeach()
  endif()

  # Given no folder, libFuzzer saves nothing, so one run does not change the next.
  add_test(NAME fuzz/${format}
           COMMAND fuzz_${format} -seed=1 -runs=50000 -timeout=30 -malloc_limit_mb=64
                   -seed_inputs=${seeds})
  set_tests_properties(fuzz/${format} PROPERTIES LABELS fuzz FIXTURES_REQUIRED seeds)
endforeach()

add_test(NAME fuzz/seeds COMMAND fuzz_seeds)
# The recorder keeps pointers in its mapped file, where the leak checker does not look.
set_tests_properties(fuzz/seeds PROPERTIES LABELS fuzz FIXTURES_SETUP seeds
                                           ENVIRONMENT ASAN_OPTIONS=detect_leaks=0)
