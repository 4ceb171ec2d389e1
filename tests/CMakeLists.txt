pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

add_library(test_support OBJECT unit/support.c)
target_include_directories(test_support PUBLIC unit)
target_link_libraries(test_support PUBLIC liboppmap PkgConfig::CMOCKA)
target_compile_definitions(test_support PUBLIC EXAMPLE_FOLDER="${PROJECT_SOURCE_DIR}/profiles/example")

file(GLOB unit_tests CONFIGURE_DEPENDS unit/*/test_*.c)
foreach(source ${unit_tests})
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE test_support)
  add_test(NAME ${name} COMMAND ${name})
endforeach()

add_executable(example_plan ${PROJECT_SOURCE_DIR}/examples/c/plan.c)
target_link_libraries(example_plan PRIVATE liboppmap)
add_test(NAME example_plan COMMAND example_plan ${PROJECT_SOURCE_DIR}/profiles/example)
set_tests_properties(example_plan PROPERTIES
  PASS_REGULAR_EXPRESSION "^optimal: total speed [0-9.]+, .*of storefront"
  FAIL_REGULAR_EXPRESSION "Sanitizer|runtime error")

add_executable(bench_load bench/load.c)
target_link_libraries(bench_load PRIVATE liboppmap)

add_executable(example_remote ${PROJECT_SOURCE_DIR}/examples/c/remote.c)
target_link_libraries(example_remote PRIVATE liboppmap)

# Only clang has libFuzzer. Other builds compile the target, so that it stays linted.
if(OPPMAP_SANITIZE MATCHES fuzzer)
  add_executable(fuzz_requests fuzz/requests.c)
  target_link_options(fuzz_requests PRIVATE -fsanitize=fuzzer)
else()
  add_library(fuzz_requests OBJECT fuzz/requests.c)
endif()
target_link_libraries(fuzz_requests PRIVATE liboppmap)
target_compile_definitions(fuzz_requests PRIVATE EXAMPLE_FOLDER="${PROJECT_SOURCE_DIR}/profiles/example")
