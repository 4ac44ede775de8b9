find_package(CLI11 2.1 REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS cli/*.cpp)
add_executable(gpuwb ${sources})
gpuwb_expose(gpuwb PRIVATE app/cli)
target_link_libraries(gpuwb PRIVATE gpuwb_storage gpuwb_views gpuwb_worker CLI11::CLI11 fmt::fmt)

if(GPUWB_WINDOW)
    add_executable(gpu-workbench window/main.cpp)
    target_link_libraries(gpu-workbench PRIVATE gpuwb_pages)
    add_dependencies(gpu-workbench gpuwb)
endif()
