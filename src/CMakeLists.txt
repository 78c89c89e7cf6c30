if(LIGHTFAST_WERROR)
    add_compile_options(-Werror)
endif()

# The engine and its tools, which know no file format. The command and the tests link the static
# library, which also holds the names that the shared one hides.
file(GLOB core_sources CONFIGURE_DEPENDS base/*.c device/*.c place/*.c photon/*.c)
add_library(lightfast_objects OBJECT ${core_sources})
target_link_libraries(lightfast_objects PUBLIC Threads::Threads m ${CMAKE_DL_LIBS})

add_library(lightfast_core STATIC)
target_link_libraries(lightfast_core PUBLIC lightfast_objects)

add_library(lightfast SHARED)
target_link_libraries(lightfast PRIVATE lightfast_objects)
set_target_properties(lightfast PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0
                                           LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

add_subdirectory(formats)
add_subdirectory(cli)
