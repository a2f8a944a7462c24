cmake_minimum_required(VERSION 3.16)
project(app C)

if(CMAKE_INTERPROCEDURAL_OPTIMIZATION)
  include(CheckIPOSupported)
  check_ipo_supported()
endif()

add_library(sum STATIC sum.c)
add_library(scale SHARED scale.c)
add_executable(app main.c)
target_link_libraries(app sum scale)
target_precompile_headers(app PRIVATE <stdio.h>)
target_compile_definitions(app PRIVATE STDIO_IS_PRECOMPILED)
