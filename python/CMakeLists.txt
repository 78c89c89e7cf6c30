# The package is put together in the build's python/ folder, which the tests import from.
find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.SABIModule)
if(LIGHTFAST_WERROR)
    add_compile_options(-Werror)
endif()

file(GLOB sources CONFIGURE_DEPENDS binding/*.c)
# One build serves every later Python.
Python_add_library(lightfast_python MODULE USE_SABI 3.11 WITH_SOABI ${sources})
target_link_libraries(lightfast_python PRIVATE lightfast_commands)
target_link_options(lightfast_python PRIVATE LINKER:--exclude-libs,ALL)
set(package ${CMAKE_CURRENT_BINARY_DIR}/lightfast)
set_target_properties(lightfast_python PROPERTIES OUTPUT_NAME _native
                                                  LIBRARY_OUTPUT_DIRECTORY ${package})

file(MAKE_DIRECTORY ${package})
file(GLOB modules CONFIGURE_DEPENDS lightfast/*.py)
foreach(module ${modules})
    cmake_path(GET module FILENAME name)
    file(CREATE_LINK ${module} ${package}/${name} SYMBOLIC)
endforeach()

if(SKBUILD)
    # The loader then finds the NVRTC of NVIDIA's wheels: from a folder beside theirs, or from bin/.
    set(site lib/python${Python_VERSION_MAJOR}.${Python_VERSION_MINOR}/site-packages)
    foreach(folder nvidia/cuda_nvrtc/lib nvidia/cu13/lib)
        set_property(TARGET lightfast_python lightfast_cli lightfast-photon APPEND
                     PROPERTY INSTALL_RPATH $ORIGIN/../${folder} $ORIGIN/../${site}/${folder})
    endforeach()
    install(TARGETS lightfast_python DESTINATION lightfast COMPONENT python)
    install(TARGETS lightfast_cli lightfast-photon DESTINATION ${SKBUILD_SCRIPTS_DIR}
            COMPONENT python)
endif()
