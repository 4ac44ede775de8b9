cmake_minimum_required(VERSION 3.25)
project(gpu-workbench VERSION 0.1.0 LANGUAGES CXX)

option(GPUWB_WINDOW "Build the Qt window" ON)
option(GPUWB_CUDA "Build the CUDA plugin when a CUDA Toolkit is found" ON)
option(GPUWB_CUDA_FOR_LOCAL_GPU "Compile kernels only for this machine's GPUs, if it has any" ON)
option(GPUWB_TESTS "Build the tests" ON)
option(GPUWB_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(GPUWB_FUZZ "Offer the libFuzzer targets; needs Clang, GPUWB_SANITIZE and GPUWB_TESTS" OFF)
option(GPUWB_WERROR "Treat compiler warnings as errors" OFF)

list(APPEND CMAKE_MODULE_PATH "${PROJECT_SOURCE_DIR}/packaging/cmake")
include(Parts)

find_package(Threads REQUIRED)
find_package(fmt 9 REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)

add_subdirectory(core)
add_subdirectory(backends)
if(GPUWB_WINDOW)
    find_package(Qt6 6.2 REQUIRED COMPONENTS Widgets PrintSupport Svg)
    add_subdirectory(ui)
endif()
add_subdirectory(app)
include(Manual)

if(GPUWB_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()

include(Install)
