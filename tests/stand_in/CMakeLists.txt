# One library of drivers that fail on request, under each name by which they are loaded.
# It is preloaded into the C compiler too, so it is never sanitized.
set_directory_properties(PROPERTIES COMPILE_OPTIONS "-Wall;-Wextra" LINK_OPTIONS "")
add_library(stand_in MODULE cuda.c opencl.c)
foreach(name libcuda.so.1 libnvrtc.so.12)
    file(CREATE_LINK libstand_in.so ${CMAKE_CURRENT_BINARY_DIR}/${name} SYMBOLIC)
endforeach()
