pkg_check_modules(format_libraries REQUIRED IMPORTED_TARGET libcjson libisal liblzma libpng liblz4 nettle)

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(lightfast_formats STATIC ${sources} job.h)
set_target_properties(lightfast_formats PROPERTIES LINKER_LANGUAGE C)
target_link_libraries(lightfast_formats PUBLIC lightfast_core PkgConfig::format_libraries)
