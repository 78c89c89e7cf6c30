# The linters need the compiler's commands, so a build of the tests has the target but skips it.
add_executable(fuzz EXCLUDE_FROM_ALL main.c mutate.c targets.c)
target_link_libraries(fuzz PRIVATE lightfast_formats)
target_link_options(fuzz PRIVATE -fsanitize=fuzzer
                    LINKER:--wrap=mapping_open,--wrap=mapping_close,--wrap=malloc,--wrap=calloc
                    LINKER:--wrap=lzma_auto_decoder)
set_target_properties(fuzz PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
