# A user's project with its kernels in a static library.
cmake_minimum_required(VERSION 3.20)
project(user LANGUAGES C)
find_package(cube REQUIRED)

add_library(kernels STATIC)
cube_target_kernels(kernels axpy.cu)
target_include_directories(kernels PRIVATE "a folder")
target_compile_definitions(kernels PRIVATE ONE=1)
target_compile_options(kernels PRIVATE -DTWO=2 -Wall)
set_source_files_properties(axpy.cu PROPERTIES COMPILE_DEFINITIONS THREE=3)
target_link_libraries(kernels PUBLIC cube::core)

add_executable(app main.c)
target_link_libraries(app PRIVATE kernels)
