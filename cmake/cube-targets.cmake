# The targets, whether cube is installed or fetched.

function(cube__import target file)
    add_library(${target} SHARED IMPORTED GLOBAL)
    set_target_properties(${target} PROPERTIES IMPORTED_LOCATION "${file}" INTERFACE_LINK_LIBRARIES "${ARGN}")
endfunction()

# Without the kernel library, its two targets serve a program's own kernels.
function(cube__define_targets headers libraries with_kernels)
    add_executable(cube::command IMPORTED GLOBAL)
    get_filename_component(command "${libraries}/../bin/cube" ABSOLUTE)
    set_target_properties(cube::command PROPERTIES IMPORTED_LOCATION "${command}")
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

set(CUBE_OPENCL OFF CACHE STRING "The OpenCL code that cube_target_kernels adds: OFF, spirv, ptx or spirv,ptx")

# The -D and -I that the file's own compiler gets.
function(cube__preprocessor_flags result target file language)
    foreach(property COMPILE_DEFINITIONS INCLUDE_DIRECTORIES COMPILE_OPTIONS)
        get_property(own SOURCE "${file}" TARGET_DIRECTORY ${target} PROPERTY ${property})
        set(${property} "$<FILTER:$<TARGET_PROPERTY:${target},${property}>;${own},EXCLUDE,^$>")
    endforeach()
    set(words "-D$<JOIN:${COMPILE_DEFINITIONS},;-D>;-I$<JOIN:${INCLUDE_DIRECTORIES},;-I>;${COMPILE_OPTIONS}")
    foreach(config "" ${CMAKE_BUILD_TYPE} ${CMAKE_CONFIGURATION_TYPES})
        string(TOUPPER "_${config}" suffix)
        string(REGEX REPLACE "^_$" "" suffix "${suffix}")
        string(REGEX REPLACE "(^| )(-[DI]) +" " \\2" line "${CMAKE_${language}_FLAGS${suffix}}")
        separate_arguments(line UNIX_COMMAND "${line}")
        string(APPEND words ";$<$<OR:$<STREQUAL:${config},>,$<CONFIG:${config}>>:${line}>")
    endforeach()
    set(${result} "$<FILTER:$<FILTER:${words},INCLUDE,^-[DI].>,EXCLUDE,^-DCUBE_SIM$>" PARENT_SCOPE)
endfunction()

# Nothing refers to the code, so a symbol beside it draws it out of a static library.
function(cube__embed target file language)
    string(MD5 id "${target} ${file}")
    set(base "${CMAKE_CURRENT_BINARY_DIR}/cube-opencl/${id}")
    string(REGEX REPLACE "^(ON|on|TRUE|true|YES|yes|1)$" spirv architectures "${CUBE_OPENCL}")
    cube__preprocessor_flags(flags ${target} "${file}" ${language})
    file(CONFIGURE OUTPUT "${base}.c" CONTENT "#include \"${id}.h\"\nchar cube__opencl_${id};\n")
    add_custom_command(OUTPUT "${base}.h"
        COMMAND cube::command embed "${file}" --arch ${architectures} -o "${base}.h" --depfile "${base}.d"
            "${flags}"
        DEPENDS "${file}" cube::command
        DEPFILE "${base}.d"
        COMMENT "Building OpenCL code for ${file}"
        COMMAND_EXPAND_LISTS VERBATIM)
    add_custom_target(cube-opencl-${id} DEPENDS "${base}.h")
    add_dependencies(${target} cube-opencl-${id})
    target_sources(${target} PRIVATE "${base}.c")
    get_target_property(type ${target} TYPE)
    if(type STREQUAL "STATIC_LIBRARY")
        target_link_options(${target} INTERFACE "LINKER:-u,cube__opencl_${id}")
    endif()
endfunction()

# cube_target_kernels(target file.cu...) adds kernel files to a target: as CUDA if the project has
# enabled that language, and else as C.
function(cube_target_kernels target)
    target_sources(${target} PRIVATE ${ARGN})
    get_property(languages GLOBAL PROPERTY ENABLED_LANGUAGES)
    if("CUDA" IN_LIST languages)
        set(language CUDA)
    else()
        set(language C)
        # Before policy CMP0119, LANGUAGE alone does not tell the compiler.
        set_source_files_properties(${ARGN} TARGET_DIRECTORY ${target} PROPERTIES LANGUAGE C COMPILE_FLAGS "-x c")
    endif()
    # The rest of the folder may still set flags.
    if(CUBE_OPENCL)
        foreach(file IN LISTS ARGN)
            get_filename_component(file "${file}" ABSOLUTE)
            cmake_language(EVAL CODE "cmake_language(DEFER CALL cube__embed ${target} [==[${file}]==] ${language})")
        endforeach()
    endif()
    # Unoptimised, a kernel is a hundred times slower on the CPU.
    if(NOT " ${CMAKE_${language}_FLAGS}" MATCHES " -O")
        set_property(SOURCE ${ARGN} TARGET_DIRECTORY ${target} APPEND PROPERTY COMPILE_OPTIONS "$<$<CONFIG:>:-O2>")
    endif()
endfunction()
