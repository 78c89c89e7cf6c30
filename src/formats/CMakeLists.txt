pkg_check_modules(format_libraries REQUIRED IMPORTED_TARGET libcjson libisal liblzma libpng liblz4
                  nettle zlib)

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(lightfast_formats STATIC ${sources} job.h)
set_target_properties(lightfast_formats PROPERTIES LINKER_LANGUAGE C)
target_link_libraries(lightfast_formats PUBLIC lightfast_core PkgConfig::format_libraries)

# Libraries without a usable pkg-config file. Static ones add nothing to the time of start-up.
find_library(LZIP_LIBRARY NAMES liblz.a lz REQUIRED)
find_library(STB_LIBRARY NAMES libstb.a stb REQUIRED)
target_link_libraries(lightfast_formats PRIVATE ${LZIP_LIBRARY} ${STB_LIBRARY})

find_file(LIGHTFAST_FONT DejaVuSans.ttf REQUIRED DOC "The TrueType font built in for pictures"
          PATHS /usr/share/fonts PATH_SUFFIXES truetype/dejavu dejavu dejavu-sans-fonts TTF)
set_source_files_properties(canvas_text.c PROPERTIES
                            COMPILE_DEFINITIONS FONT_PATH="${LIGHTFAST_FONT}")
