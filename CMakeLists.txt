cmake_minimum_required(VERSION 3.21)
project(oppmap VERSION 0.1.0 LANGUAGES C)

option(OPPMAP_WERROR "Treat warnings as errors" OFF)
option(OPPMAP_TESTS "Build the tests and examples" OFF)
set(OPPMAP_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

add_compile_definitions(_POSIX_C_SOURCE=200809L)
add_compile_options(
  -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion -Wformat=2 -Wundef -Wvla
  -Wstrict-prototypes -Wmissing-prototypes -Wwrite-strings $<$<BOOL:${OPPMAP_WERROR}>:-Werror>
  # Fused multiply-adds would round differently from one CPU to the next, and so change plans.
  -ffp-contract=off -fno-trapping-math -fno-math-errno -fno-semantic-interposition)
if(OPPMAP_SANITIZE)
  add_compile_options(-fsanitize=${OPPMAP_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${OPPMAP_SANITIZE})
endif()

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
find_package(ZLIB REQUIRED)
pkg_check_modules(GLIB REQUIRED IMPORTED_TARGET glib-2.0>=2.72)
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)
pkg_check_modules(SQLITE REQUIRED IMPORTED_TARGET sqlite3>=3.37)
pkg_check_modules(PROTOBUF_C REQUIRED IMPORTED_TARGET libprotobuf-c)
pkg_check_modules(NETWORK REQUIRED IMPORTED_TARGET
  libevent_core>=2.1.12 libevent_extra libevent_openssl libnghttp2>=1.47 openssl>=3)
find_library(GLPK_LIBRARY glpk REQUIRED)
find_library(CSV_LIBRARY csv REQUIRED)

add_subdirectory(proto)
add_subdirectory(mapper)
if(OPPMAP_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
