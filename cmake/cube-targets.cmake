# The targets, whether cube is installed or fetched.

function(cube__import target file)
    add_library(${target} SHARED IMPORTED GLOBAL)
    set_target_properties(${target} PROPERTIES IMPORTED_LOCATION "${file}" INTERFACE_LINK_LIBRARIES "${ARGN}")
endfunction()

# Without the kernel library, its two targets serve a program's own kernels.
function(cube__define_targets headers libraries with_kernels)
    cube__import(cube::core "${libraries}/libcube.so" m)
    if(with_kernels)
        cube__import(cube::cube "${libraries}/libcube-kernels.so" cube::core)
        cube__import(cube::sim "${libraries}/libcube-kernels-sim.so" cube::core)
    else()
        foreach(target cube::cube cube::sim)
            add_library(${target} INTERFACE IMPORTED GLOBAL)
            target_link_libraries(${target} INTERFACE cube::core)
        endforeach()
    endif()
    target_include_directories(cube::core INTERFACE "${headers}")
    target_compile_definitions(cube::sim INTERFACE CUBE_SIM)
endfunction()

# cube_target_kernels(target file.cu...) adds kernel files to a target: as CUDA if the project has
# enabled that language, and else as C.
function(cube_target_kernels target)
    target_sources(${target} PRIVATE ${ARGN})
    get_property(languages GLOBAL PROPERTY ENABLED_LANGUAGES)
    if("CUDA" IN_LIST languages)
        set(flags "${CMAKE_CUDA_FLAGS}")
    else()
        set(flags "${CMAKE_C_FLAGS}")
        # Before policy CMP0119, LANGUAGE alone does not tell the compiler.
        set_source_files_properties(${ARGN} TARGET_DIRECTORY ${target} PROPERTIES LANGUAGE C COMPILE_FLAGS "-x c")
    endif()
    # Unoptimised, a kernel is a hundred times slower on the CPU.
    if(NOT " ${flags}" MATCHES " -O")
        set_property(SOURCE ${ARGN} TARGET_DIRECTORY ${target} APPEND PROPERTY COMPILE_OPTIONS "$<$<CONFIG:>:-O2>")
    endif()
endfunction()
