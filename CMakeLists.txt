# For FetchContent and add_subdirectory. The Makefile does the building, and only of the libraries
# that a target links.
cmake_minimum_required(VERSION 3.20)
project(cube LANGUAGES C)

option(CUBE_CUDA "Build cube's GPU backend where nvcc is found" ON)
set(CUBE_MAKE_ARGUMENTS "" CACHE STRING "A list of variables for cube's Makefile, such as CUDA_ARCH=sm_80")
find_program(CUBE_MAKE NAMES gmake make REQUIRED)

if("${PROJECT_SOURCE_DIR}${PROJECT_BINARY_DIR}" MATCHES " ")
    message(FATAL_ERROR "make cannot build cube in a path with a space: ${PROJECT_BINARY_DIR}")
endif()

set(arguments "BUILD=${PROJECT_BINARY_DIR}/build" "CC=${CMAKE_C_COMPILER}" MPICC=)
if(NOT CUBE_CUDA)
    list(APPEND arguments NVCC=)
elseif(CMAKE_CUDA_COMPILER_ID STREQUAL "NVIDIA")
    list(APPEND arguments "NVCC=${CMAKE_CUDA_COMPILER}")
endif()

set(libraries "${PROJECT_BINARY_DIR}/build/lib")
include(cmake/cube-targets.cmake)
cube__define_targets("${PROJECT_SOURCE_DIR}/include" "${libraries}" ON)

function(cube__build target name file)
    add_custom_target(build-${name}
        COMMAND "${CMAKE_COMMAND}" -E env --unset=MAKEFLAGS --unset=MAKELEVEL
            "${CUBE_MAKE}" -s ${arguments} ${CUBE_MAKE_ARGUMENTS} "${file}"
        BYPRODUCTS "${file}"
        WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
        VERBATIM)
    add_dependencies(${target} build-${name})
endfunction()

cube__build(cube::core cube "${libraries}/libcube.so")
cube__build(cube::cube cube-kernels "${libraries}/libcube-kernels.so")
cube__build(cube::sim cube-kernels-sim "${libraries}/libcube-kernels-sim.so")
cube__build(cube::command cube-command "${PROJECT_BINARY_DIR}/build/bin/cube")
add_dependencies(build-cube-command build-cube)
add_dependencies(build-cube-kernels build-cube)
add_dependencies(build-cube-kernels-sim build-cube)
