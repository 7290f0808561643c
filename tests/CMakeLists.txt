# Each tests/unit/TARGET/test_*.c is a cmocka program, linked to TARGET and to the other C files
# of its folder. Each tests/*/test_*.py uses the built programs as a user would.

pkg_check_modules(Cmocka REQUIRED IMPORTED_TARGET cmocka)

add_custom_target(unit_tests)
file(GLOB unit_tests CONFIGURE_DEPENDS unit/*/test_*.c)
folder_sources(shared_sources unit)
foreach(source IN LISTS unit_tests)
  cmake_path(GET source STEM stem)
  cmake_path(GET source PARENT_PATH folder)
  cmake_path(GET folder FILENAME target)
  folder_sources(helpers "${folder}")
  list(FILTER helpers EXCLUDE REGEX "/test_[^/]*$")
  add_executable(${stem} "${source}" ${helpers} ${shared_sources})
  set_target_properties(${stem} PROPERTIES RUNTIME_OUTPUT_DIRECTORY unit)
  target_link_libraries(${stem} PRIVATE ${target} PkgConfig::Cmocka)
  add_dependencies(unit_tests ${stem})
  add_test(NAME unit/${stem} COMMAND ${stem})
  set_tests_properties(unit/${stem} PROPERTIES LABELS unit)
endforeach()

configure_file(build.json.in build.json @ONLY)
file(GLOB job_tests CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" */test_*.py)
foreach(file IN LISTS job_tests)
  string(REGEX REPLACE "\\.py$" "" name "${file}")
  add_test(NAME ${name}
           COMMAND Python3::Interpreter -m pytest -q "--build=${PROJECT_BINARY_DIR}" "${file}"
           WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
  set_tests_properties(${name} PROPERTIES LABELS job TIMEOUT 900)
endforeach()
