# Builds kernels into a target: their text for the GPU compilers, and machine code for each vector
# width of the CPU. Generated files go to the caller's build folder.

set(LIGHTFAST_SOURCE_ROOT ${CMAKE_CURRENT_LIST_DIR}/../src CACHE INTERNAL "")
set(LIGHTFAST_avx2_FLAGS -mavx2 -mfma -mbmi -mbmi2 CACHE INTERNAL "")
set(LIGHTFAST_avx512_FLAGS ${LIGHTFAST_avx2_FLAGS} -mavx512f -mavx512vl -mavx512bw -mavx512dq
                           -mprefer-vector-width=512 CACHE INTERNAL "")

# Anything that a kernel or a prelude may include.
function(lightfast_embed mode root file out)
    file(GLOB fragments CONFIGURE_DEPENDS ${LIGHTFAST_SOURCE_ROOT}/*/kernel/*
                                          ${LIGHTFAST_SOURCE_ROOT}/*/prelude/*)
    add_custom_command(OUTPUT ${out} DEPENDS lightfast_embed ${root}/${file} ${fragments}
                       COMMAND lightfast_embed ${mode} ${root} ${file} ${out} ${ARGN} VERBATIM)
endfunction()

function(lightfast_add_text target name file)
    set(out ${CMAKE_CURRENT_BINARY_DIR}/${name}.c)
    lightfast_embed(text ${LIGHTFAST_SOURCE_ROOT} ${file} ${out} ${name})
    target_sources(${target} PRIVATE ${out})
endfunction()

# Adds `const kernel_source name`. `file` and what it includes are found under src/.
function(lightfast_add_kernel target name file)
    set(stem ${CMAKE_CURRENT_BINARY_DIR}/${name})
    lightfast_embed(kernel ${LIGHTFAST_SOURCE_ROOT} ${file} ${stem}.c ${name})
    lightfast_embed(cpu ${LIGHTFAST_SOURCE_ROOT} ${file} ${stem}_cpu.c)
    add_custom_target(${name}_program DEPENDS ${stem}_cpu.c)
    target_sources(${target} PRIVATE ${stem}.c)

    # None of these changes a result. Unswitching gives each phase a loop for each value of the
    # constants that it tests, as folding them does on a GPU. The passes that are turned off would
    # turn a phase's selects into a web of branches that vectorises badly or not at all. Scheduling
    # before registers are given out interleaves a phase's long chains of arithmetic.
    set(gcc_flags --param=max-unswitch-insns=1000 -fno-thread-jumps -fno-tree-pre -fno-split-paths
                  -fno-tree-sink -fno-var-tracking-assignments)
    if(NOT LIGHTFAST_SANITIZE)
        list(APPEND gcc_flags -fschedule-insns -fsched-pressure)
    endif()
    set(levels baseline)
    if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
        list(APPEND levels avx2 avx512)
    endif()
    foreach(level ${levels})
        set(object ${name}_${level})
        add_library(${object} OBJECT ${stem}_cpu.c)
        add_dependencies(${object} ${name}_program)
        target_compile_definitions(${object} PRIVATE CPU_ENTRY=${object})
        target_compile_options(${object} PRIVATE ${LIGHTFAST_${level}_FLAGS} -Wno-unused-parameter
            -fno-math-errno -fno-trapping-math
            "$<$<C_COMPILER_ID:GNU>:${gcc_flags}>")
        # These checks keep a lane's state in memory, which makes a kernel three times slower to
        # compile and four times slower to run. The baseline, which few tests use, keeps them.
        if(LIGHTFAST_SANITIZE AND NOT level STREQUAL "baseline")
            target_compile_options(${object} PRIVATE
                -fno-sanitize-address-use-after-scope
                -fno-sanitize=null,alignment,object-size,pointer-overflow)
        endif()
        if(LIGHTFAST_FUZZ)
            target_compile_options(${object} PRIVATE -O0 -fno-sanitize=all)
        endif()
        target_sources(${target} PRIVATE $<TARGET_OBJECTS:${object}>)
    endforeach()
endfunction()
