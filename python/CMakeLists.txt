# The package is put together in the build's python/ folder, which the tests import from.
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
if(LIGHTFAST_WERROR)
    add_compile_options(-Werror)
endif()

file(GLOB sources CONFIGURE_DEPENDS binding/*.c)
add_library(lightfast_python MODULE ${sources})
target_link_libraries(lightfast_python PRIVATE lightfast_commands Python::Module)
target_link_options(lightfast_python PRIVATE LINKER:--exclude-libs,ALL)

# From 3.11 on, one build serves every later Python.
set(abi ${Python_SOABI})
if(Python_VERSION VERSION_GREATER_EQUAL 3.11)
    set(abi abi3)
    target_compile_definitions(lightfast_python PRIVATE Py_LIMITED_API=0x030b0000)
endif()
set(package ${CMAKE_CURRENT_BINARY_DIR}/lightfast)
set_target_properties(lightfast_python PROPERTIES PREFIX "" OUTPUT_NAME _native SUFFIX .${abi}.so
                                                  LIBRARY_OUTPUT_DIRECTORY ${package})

file(MAKE_DIRECTORY ${package})
file(GLOB modules CONFIGURE_DEPENDS lightfast/*.py)
foreach(module ${modules})
    get_filename_component(name ${module} NAME)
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
