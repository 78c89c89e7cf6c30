file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(lightfast_cli ${sources})
target_link_libraries(lightfast_cli PRIVATE lightfast_formats)
set_target_properties(lightfast_cli PROPERTIES OUTPUT_NAME lightfast
                                               RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
