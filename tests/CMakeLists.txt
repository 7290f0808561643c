# Each tests/unit/TARGET/test_*.c is a cmocka program, linked to TARGET and to the other C files
# of its folder. Each tests/*/test_*.py uses the built programs as a user would.

pkg_check_modules(Cmocka REQUIRED IMPORTED_TARGET cmocka)

# CTest starts the tests in this order, so the short unit tests come last and fill the gaps.
# A test with the label any_mpi is about code that is the same for every MPI.
configure_file(build.json.in build.json @ONLY)
file(GLOB job_tests CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" */test_*.py)
foreach(file IN LISTS job_tests)
  string(REGEX REPLACE "\\.py$" "" name "${file}")
  add_test(NAME ${name}
           COMMAND Python3::Interpreter -m pytest -q "--build=${PROJECT_BINARY_DIR}" "${file}"
           WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
  set_tests_properties(${name} PROPERTIES LABELS job TIMEOUT 900)
  file(STRINGS "${file}" alone REGEX "pytest\\.mark\\.alone")
  if(alone)
    set_property(TEST ${name} PROPERTY RUN_SERIAL ON)
  endif()
  if(name MATCHES "^(browser|reading)/" AND NOT name STREQUAL "reading/test_symbols")
    set_property(TEST ${name} APPEND PROPERTY LABELS any_mpi)
  endif()
endforeach()

folder_sources(sources unit)
add_library(synthetic STATIC ${sources})
target_link_libraries(synthetic PUBLIC merge spool)

# Simulated runs go through the recorder, the analysis of waiting, and the findings.
add_library(simulation INTERFACE)
target_link_libraries(simulation INTERFACE viewer merge)

add_custom_target(unit_tests)
file(GLOB unit_tests CONFIGURE_DEPENDS unit/*/test_*.c)
foreach(source IN LISTS unit_tests)
  cmake_path(GET source STEM stem)
  cmake_path(GET source PARENT_PATH folder)
  cmake_path(GET folder FILENAME target)
  folder_sources(helpers "${folder}")
  list(FILTER helpers EXCLUDE REGEX "/test_[^/]*$")
  add_executable(${stem} "${source}" ${helpers})
  set_target_properties(${stem} PROPERTIES RUNTIME_OUTPUT_DIRECTORY unit)
  target_link_libraries(${stem} PRIVATE ${target} synthetic PkgConfig::Cmocka)
  add_dependencies(unit_tests ${stem})
  add_test(NAME unit/${stem} COMMAND ${stem})
  set_tests_properties(unit/${stem} PROPERTIES LABELS "unit;any_mpi")
endforeach()

add_executable(exchange_job reduce/exchange_job.c unit/merge/scarcity.c)
target_link_libraries(exchange_job PRIVATE exchange synthetic)
add_executable(waiting_job reduce/waiting_job.c unit/merge/scarcity.c)
target_link_libraries(waiting_job PRIVATE exchange)
add_executable(synthetic_spool benchmarks/synthetic_spool.c)
target_link_libraries(synthetic_spool PRIVATE synthetic)
add_executable(large_job benchmarks/large_job.c)
target_link_libraries(large_job PRIVATE synthetic)
set_target_properties(exchange_job waiting_job synthetic_spool large_job
                      PROPERTIES RUNTIME_OUTPUT_DIRECTORY .)
foreach(target exchange_job waiting_job test_merge test_overflow test_row_choice test_scarce_memory)
  target_link_options(${target} PRIVATE
                      "LINKER:--wrap=malloc,--wrap=calloc,--wrap=reallocarray,--wrap=strdup")
endforeach()

add_executable(print_logs logs/print_logs.c)
target_link_libraries(print_logs PRIVATE synthetic)
set_target_properties(print_logs PROPERTIES RUNTIME_OUTPUT_DIRECTORY .)

add_executable(synthetic_archive benchmarks/synthetic_archive.c unit/fleet/made_up.c)
target_link_libraries(synthetic_archive PRIVATE io)
set_target_properties(synthetic_archive PROPERTIES RUNTIME_OUTPUT_DIRECTORY .)

target_sources(test_run PRIVATE unit/viewer/scene.c)
target_sources(test_mishaps PRIVATE unit/merge/scarcity.c)
target_link_options(test_mishaps PRIVATE
                    "LINKER:--wrap=malloc,--wrap=calloc,--wrap=reallocarray,--wrap=strdup")
add_executable(both_logs benchmarks/both_logs.c)
target_link_libraries(both_logs PRIVATE io)
set_target_properties(both_logs PROPERTIES RUNTIME_OUTPUT_DIRECTORY .)

# The library with an adapter for a pretended device, and a program that uses it.
add_library(pmpiprof_pretend SHARED recorder/pretend_device.c $<TARGET_OBJECTS:pmpiprof>)
target_link_libraries(pmpiprof_pretend PRIVATE exchange merge spool core)
target_link_options(pmpiprof_pretend PRIVATE "LINKER:-z,now")
add_executable(devices recorder/devices.c)
target_include_directories(devices PRIVATE "${PROJECT_BINARY_DIR}/include")
target_link_libraries(devices PRIVATE pmpiprof_pretend MPI::MPI_C Threads::Threads)
target_link_options(devices PRIVATE "LINKER:--no-as-needed")
set_target_properties(devices PROPERTIES RUNTIME_OUTPUT_DIRECTORY .)

option(PMPIPROF_FUZZ "Build the libFuzzer targets; see the preset fuzz" OFF)
if(PMPIPROF_FUZZ)
  add_subdirectory(fuzz)
endif()

if(CMAKE_C_FLAGS MATCHES "-fsanitize=thread")
  add_test(NAME threads
           COMMAND Python3::Interpreter -m pytest -q "--build=${PROJECT_BINARY_DIR}" -m threads
           WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}")
  set_tests_properties(threads PROPERTIES LABELS threads TIMEOUT 900)
elseif(CMAKE_C_FLAGS MATCHES "-fsanitize=address")
  # The file's other tests compile with Clang, whose runtime for ASan is not GCC's.
  add_test(NAME libgomp
           COMMAND Python3::Interpreter -m pytest -q "--build=${PROJECT_BINARY_DIR}"
                   tests/runtimes/test_openmp.py tests/runtimes/test_teams.py
                   -k "workers_of_libgomp or local_scope or test_teams"
           WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}")
endif()
