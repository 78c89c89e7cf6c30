pkg_check_modules(cmocka REQUIRED IMPORTED_TARGET cmocka)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.c support/*.h)
add_library(test_support STATIC ${support_sources})
set_target_properties(test_support PROPERTIES LINKER_LANGUAGE C)
target_include_directories(test_support PUBLIC .)
target_link_libraries(test_support PUBLIC lightfast_core PkgConfig::cmocka)

file(GLOB test_sources CONFIGURE_DEPENDS test_*.c)
foreach(source ${test_sources})
    get_filename_component(name ${source} NAME_WE)
    add_executable(${name} ${source})
    # With --as-needed, a program loads only the libraries of the formats that it uses.
    target_link_options(${name} PRIVATE LINKER:--as-needed)
    target_link_libraries(${name} PRIVATE test_support lightfast_formats)

    # A program that takes its device from the environment runs once on each.
    file(STRINGS ${source} takes_device REGEX "RUN_ON_DEVICE|LIGHTFAST_DEVICE")
    if(NOT takes_device)
        add_test(NAME ${name} COMMAND ${name})
        set_tests_properties(${name} PROPERTIES TIMEOUT 600)
        continue()
    endif()
    foreach(device cpu opencl)
        add_test(NAME ${name}:${device} COMMAND ${name})
        set_tests_properties(${name}:${device} PROPERTIES ENVIRONMENT LIGHTFAST_DEVICE=${device}
                                                          TIMEOUT 600)
    endforeach()
endforeach()
