# A user's project. It finds an installed SDK, or with THRONG_GIT fetches the source.
cmake_minimum_required(VERSION 3.20)
project(game LANGUAGES C)

if(THRONG_GIT)
  include(FetchContent)
  FetchContent_Declare(throng GIT_REPOSITORY "${THRONG_GIT}" GIT_TAG "${THRONG_COMMIT}")
  FetchContent_MakeAvailable(throng)
else()
  find_package(throng 0.1 REQUIRED)
endif()

add_executable(shared siege.c)
target_link_libraries(shared PRIVATE throng::throng)
add_executable(static siege.c)
target_link_libraries(static PRIVATE throng::static)
