find_package(OpenCL REQUIRED)
find_path(GPUWB_CLHPP_INCLUDE_DIR CL/opencl.hpp REQUIRED)

# Each kernel file becomes a string constant of its own name in sources.hpp.
set(constants "")
foreach(name IN ITEMS aggregation chase gemm launch probe read scramble transfer)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${name}.cl)
    file(READ ${name}.cl text)
    string(APPEND constants "constexpr const char* ${name} = R\"cl(${text})cl\";\n")
endforeach()
file(CONFIGURE OUTPUT generated/sources.hpp @ONLY
    CONTENT "#pragma once\nnamespace gpuwb::opencl::sources {\n@constants@}\n")

gpuwb_plugin(opencl
    aggregation.cpp backend.cpp batch.cpp chase.cpp context.cpp gemm.cpp launch.cpp link_transfer.cpp probe.cpp
    scramble.cpp transfer.cpp)
target_include_directories(gpuwb_opencl SYSTEM PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/generated")
target_include_directories(gpuwb_opencl PRIVATE "${GPUWB_CLHPP_INCLUDE_DIR}")
target_compile_definitions(gpuwb_opencl PRIVATE CL_HPP_TARGET_OPENCL_VERSION=120 CL_HPP_MINIMUM_OPENCL_VERSION=120)
target_link_libraries(gpuwb_opencl PRIVATE OpenCL::OpenCL ${CMAKE_DL_LIBS})
set_target_properties(gpuwb_opencl PROPERTIES INSTALL_RPATH "$ORIGIN/runtime")
