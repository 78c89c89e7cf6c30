# One library of drivers that fail on request, under each name by which they are loaded.
add_library(stand_in MODULE cuda.c opencl.c)
# It is preloaded into the C compiler too.
target_compile_options(stand_in PRIVATE -fno-sanitize=all)
target_link_options(stand_in PRIVATE -fno-sanitize=all)
foreach(name libcuda.so.1 libnvrtc.so.12)
    file(CREATE_LINK libstand_in.so ${CMAKE_CURRENT_BINARY_DIR}/${name} SYMBOLIC)
endforeach()
