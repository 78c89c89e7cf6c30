pkg_check_modules(cmocka REQUIRED IMPORTED_TARGET cmocka)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.c support/*.h)
add_library(test_support STATIC ${support_sources})
set_target_properties(test_support PROPERTIES LINKER_LANGUAGE C)
target_include_directories(test_support PUBLIC .)
target_link_libraries(test_support PUBLIC lightfast_core PkgConfig::cmocka)

set(most_seconds 600)
if(CMAKE_CROSSCOMPILING) # An emulator is about sixty times slower.
    set(most_seconds 2400)
endif()

file(GLOB test_sources CONFIGURE_DEPENDS test_*.c)
if(LIGHTFAST_SANITIZE)
    # These spend their time in a second copy of a kernel and in NVRTC, where it would find nothing.
    list(FILTER test_sources EXCLUDE REGEX "test_engine_(quantum|nvrtc)")
endif()
foreach(source ${test_sources})
    cmake_path(GET source STEM name)
    add_executable(${name} ${source})
    # With --as-needed, a program loads only the libraries of the formats that it uses.
    target_link_options(${name} PRIVATE LINKER:--as-needed)
    target_link_libraries(${name} PRIVATE test_support lightfast_formats)

    # A program that takes its device from the environment runs once on each.
    file(STRINGS ${source} takes_device REGEX "RUN_ON_DEVICE|LIGHTFAST_DEVICE")
    if(NOT takes_device)
        add_test(NAME ${name} COMMAND ${name})
        set_tests_properties(${name} PROPERTIES TIMEOUT ${most_seconds})
        continue()
    endif()
    # These are the long ones, and a cost makes them start first. PoCL compiles in the plain build.
    set(devices cpu opencl)
    # The sanitizers cannot see into PoCL's kernels, and other tests cover the host's side of these.
    if(LIGHTFAST_SANITIZE AND name MATCHES
       "_photon_(boundaries|detectors|errors|field|mesh|slabs|sources|surfaces|transport)$")
        set(devices cpu)
    endif()
    foreach(device ${devices})
        set(cost 1)
        if(device STREQUAL "opencl" AND NOT LIGHTFAST_SANITIZE)
            set(cost 2)
        endif()
        add_test(NAME ${name}:${device} COMMAND ${name})
        set_tests_properties(${name}:${device} PROPERTIES ENVIRONMENT LIGHTFAST_DEVICE=${device}
                                                          TIMEOUT ${most_seconds} COST ${cost})
        # These run for longer than they compile, so PoCL's optimiser pays.
        if(name MATCHES "_photon_(errors|field|slabs|transport)$")
            set_property(TEST ${name}:${device} APPEND PROPERTY ENVIRONMENT
                         POCL_EXTRA_BUILD_FLAGS=-Dalways_inline=unused)
        endif()
    endforeach()
endforeach()

add_subdirectory(stand_in)

add_executable(print_program tool/print_program.c)
target_link_libraries(print_program PRIVATE lightfast_core)

lightfast_add_kernel(test_engine_cache square_kernel ../tests/kernel/square.c)
lightfast_add_kernel(test_engine_tally add_kernel ../tests/kernel/add.c)
lightfast_add_kernel(test_engine_tally read_kernel ../tests/kernel/read.c)

# The voxel program once more, with a hook. The linker then leaves the library's own copy out.
if(TARGET test_engine_quantum)
    set(level baseline)
    if(TARGET voxel_kernel_avx2)
        set(level avx2)
    endif()
    add_library(shadowed_kernel OBJECT $<TARGET_PROPERTY:voxel_kernel_${level},SOURCES>)
    add_dependencies(shadowed_kernel voxel_kernel_program)
    target_include_directories(shadowed_kernel BEFORE PRIVATE kernel/shadow)
    target_compile_definitions(shadowed_kernel PRIVATE CPU_ENTRY=voxel_kernel_${level})
    target_compile_options(shadowed_kernel PRIVATE
                           $<TARGET_PROPERTY:voxel_kernel_${level},COMPILE_OPTIONS>)
    target_link_libraries(test_engine_quantum PRIVATE shadowed_kernel)
    target_compile_definitions(test_engine_quantum PRIVATE SHADOWED_SIMD="${level}")
endif()

# PoCL as a user has it, without the settings and the caches of scripts/test-env.sh.
if(NOT LIGHTFAST_SANITIZE)
    set(cache ${CMAKE_CURRENT_BINARY_DIR}/stock_cache)
    add_test(NAME stock_pocl COMMAND ${CMAKE_COMMAND} -E env
             --unset=POCL_WORK_GROUP_SPECIALIZATION --unset=POCL_EXTRA_BUILD_FLAGS
             POCL_CACHE_DIR=${cache}/pocl LIGHTFAST_CACHE=${cache}/lightfast
             LIGHTFAST_DEVICE=opencl LIGHTFAST_TEST=transmittance_*
             $<TARGET_FILE:test_photon_slabs>)
    set_tests_properties(stock_pocl PROPERTIES TIMEOUT ${most_seconds} COST 2
                                               FAIL_REGULAR_EXPRESSION " 0 test\\(s\\) run")
endif()

# They link the shared library, as a user's program would.
file(GLOB examples CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/examples/*.c)
foreach(source ${examples})
    cmake_path(GET source STEM name)
    add_executable(example_${name} ${source})
    target_link_libraries(example_${name} PRIVATE lightfast)
    add_test(NAME example_${name} COMMAND example_${name})
    set_tests_properties(example_${name} PROPERTIES ENVIRONMENT LIGHTFAST_DEVICE=cpu TIMEOUT ${most_seconds})
endforeach()

# A test that is judged by its output may exit with any status, so this is a second run.
if(NOT LIGHTFAST_SANITIZE)
    add_test(NAME example_slab:absorbed COMMAND example_slab)
    set_tests_properties(example_slab:absorbed PROPERTIES ENVIRONMENT LIGHTFAST_DEVICE=cpu
                         TIMEOUT ${most_seconds} PASS_REGULAR_EXPRESSION "absorbed 0\\.3[56]")
endif()
