# For FetchContent and add_subdirectory: builds the library with Cargo, as throng::throng (shared) and throng::static.
cmake_minimum_required(VERSION 3.20)
project(throng LANGUAGES C)

find_program(THRONG_CARGO cargo HINTS "$ENV{HOME}/.cargo/bin" REQUIRED)
set(THRONG_TARGET_DIR "${CMAKE_CURRENT_BINARY_DIR}/cargo" CACHE PATH "Where Cargo builds Throng")
set(THRONG_RUST_TARGET "" CACHE STRING "The Rust target, when cross-compiling")

set(built "${THRONG_TARGET_DIR}/${THRONG_RUST_TARGET}/release")
if(WIN32)
  set(shared throng.dll)
else()
  set(shared libthrong${CMAKE_SHARED_LIBRARY_SUFFIX})
endif()
include(cmake/throng-targets.cmake)
throng_define_targets("${CMAKE_CURRENT_SOURCE_DIR}/include" "${built}" "${built}" ${shared})
get_target_property(static throng::static IMPORTED_LOCATION)
get_target_property(import throng::throng IMPORTED_IMPLIB)

add_custom_target(
  throng_cargo
  COMMAND "${CMAKE_COMMAND}" -E env THRONG_SONAME=${shared} "${THRONG_CARGO}" build --release --locked -p throng --lib
          --target-dir "${THRONG_TARGET_DIR}" $<$<BOOL:${THRONG_RUST_TARGET}>:--target=${THRONG_RUST_TARGET}>
  WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
  BYPRODUCTS "${built}/${shared}" "${static}" "${import}"
  COMMAND_EXPAND_LISTS VERBATIM)
add_dependencies(throng::throng throng_cargo)
add_dependencies(throng::static throng_cargo)
