if(LIGHTFAST_WERROR)
    add_compile_options(-Werror)
endif()

file(GLOB text_sources CONFIGURE_DEPENDS place/text/*.c)
add_executable(lightfast_embed place/tool/embed.c ${text_sources} base/error.c base/file.c
                               base/scalar.c)
include(${PROJECT_SOURCE_DIR}/cmake/kernels.cmake)
add_library(lightfast_kernels STATIC)
foreach(name cpu cuda opencl)
    lightfast_add_text(lightfast_kernels ${name}_text device/prelude/${name}.h)
endforeach()
foreach(part head tally words entry)
    lightfast_add_text(lightfast_kernels cpu_${part}_text place/prelude/cpu_${part}.h)
    lightfast_add_text(lightfast_kernels gpu_${part}_text place/prelude/gpu_${part}.h)
endforeach()
lightfast_add_kernel(lightfast_kernels voxel_kernel photon/kernel/voxels.c)
lightfast_add_kernel(lightfast_kernels mesh_kernel photon/kernel/mesh.c)
lightfast_add_kernel(lightfast_kernels resolve_kernel photon/kernel/resolve.c)
lightfast_add_kernel(lightfast_kernels digits_kernel place/kernel/digits.c)
# TOOL/kernel/NAME.c becomes TOOL_NAME_kernel.
file(GLOB tool_kernels CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}
     spheres/kernel/*.c planet/kernel/*.c lookup/kernel/*.c probe/kernel/*.c)
foreach(file ${tool_kernels})
    string(REGEX REPLACE "^(.*)/kernel/(.*)\\.c$" "\\1_\\2_kernel" name ${file})
    lightfast_add_kernel(lightfast_kernels ${name} ${file})
endforeach()

# The engine and its tools, which know no file format. The command and the tests link the static
# library, which also holds the names that the shared one hides.
file(GLOB core_sources CONFIGURE_DEPENDS base/*.c device/*.c place/*.c place/text/*.c
                                         why/*.c probe/*.c
                                         photon/*.c fnirs/*.c spheres/*.c planet/*.c lookup/*.c)
add_library(lightfast_objects OBJECT ${core_sources})
target_link_libraries(lightfast_objects PUBLIC lightfast_kernels Threads::Threads m ${CMAKE_DL_LIBS})

list(JOIN LIGHTFAST_avx2_FLAGS " " avx2)
list(JOIN LIGHTFAST_avx512_FLAGS " " avx512)
set_source_files_properties(device/cc.c PROPERTIES
                            COMPILE_DEFINITIONS "AVX2_FLAGS=\"${avx2}\";AVX512_FLAGS=\"${avx512}\"")

add_library(lightfast_core STATIC)
target_link_libraries(lightfast_core PUBLIC lightfast_objects)

add_library(lightfast SHARED)
add_library(lightfast::lightfast ALIAS lightfast)
target_link_libraries(lightfast PRIVATE lightfast_objects)
target_include_directories(lightfast INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
set_target_properties(lightfast PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0
                                           LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

add_subdirectory(formats)
add_subdirectory(cli)
