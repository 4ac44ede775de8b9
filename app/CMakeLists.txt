find_package(CLI11 2.1 REQUIRED)

add_executable(gpuwb cli/commands.cpp cli/main.cpp cli/progress_bar.cpp cli/text_report.cpp)
gpuwb_expose(gpuwb PRIVATE app/cli)
target_link_libraries(gpuwb PRIVATE gpuwb_storage gpuwb_views gpuwb_worker CLI11::CLI11 fmt::fmt)

if(GPUWB_WINDOW)
    add_executable(gpu-workbench window/main.cpp)
    target_link_libraries(gpu-workbench PRIVATE gpuwb_pages)
    add_dependencies(gpu-workbench gpuwb)
endif()
