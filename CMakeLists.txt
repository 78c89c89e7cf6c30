cmake_minimum_required(VERSION 3.20)
project(lightfast VERSION 0.1.0 LANGUAGES C)

option(LIGHTFAST_WERROR "Treat compiler warnings as errors" OFF)
option(LIGHTFAST_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(LIGHTFAST_TESTS "Build the tests" OFF)
if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_definitions(_GNU_SOURCE LIGHTFAST_VERSION="${PROJECT_VERSION}")
add_compile_options(-Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla
                    -ffp-contract=off)
include_directories(include src)
if(LIGHTFAST_SANITIZE)
    # With more optimisation or debugging data, the instrumented kernels take minutes to compile.
    add_compile_options(-O1 -g1 -fsanitize=address,undefined -fno-sanitize-recover=all)
    add_link_options(-fsanitize=address,undefined)
endif()

find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)

add_subdirectory(src)
if(LIGHTFAST_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()
