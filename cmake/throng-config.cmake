# find_package(throng) gives throng::throng, which is shared, and throng::static.
include("${CMAKE_CURRENT_LIST_DIR}/throng-targets.cmake")
get_filename_component(throng_ROOT_DIR "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)

if(TARGET throng::throng)
  return()
elseif(WIN32)
  throng_define_targets("${throng_ROOT_DIR}/include" "${throng_ROOT_DIR}/lib" "${throng_ROOT_DIR}/bin" throng.dll)
elseif(APPLE)
  throng_define_targets("${throng_ROOT_DIR}/include" "${throng_ROOT_DIR}/lib" "${throng_ROOT_DIR}/lib" libthrong.dylib)
else()
  throng_define_targets("${throng_ROOT_DIR}/include" "${throng_ROOT_DIR}/lib" "${throng_ROOT_DIR}/lib" libthrong.so.1)
endif()
