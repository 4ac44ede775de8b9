# The install tree can be moved or copied: every path in it is relative to the programs.
#
# `cmake --install` gives the programs, which use the system's Qt and fmt. Adding `--component bundle` copies those
# libraries in as well, for a machine that has only a GPU driver and CUDA's libraries.

set(runtime_folder ${GPUWB_PLUGIN_SUBFOLDER}/runtime)
set(qt_folder ${GPUWB_PLUGIN_SUBFOLDER}/qt)

set_target_properties(gpuwb PROPERTIES INSTALL_RPATH "$ORIGIN/../${runtime_folder}")
install(TARGETS gpuwb DESTINATION bin)
install(TARGETS gpuwb_opencl DESTINATION ${GPUWB_PLUGIN_SUBFOLDER})
if(TARGET gpuwb_cuda)
    install(TARGETS gpuwb_cuda DESTINATION ${GPUWB_PLUGIN_SUBFOLDER})
endif()
install(FILES resources/session.schema.json DESTINATION share/gpu-workbench)
install(FILES README.md DESTINATION share/doc/gpu-workbench)
install(DIRECTORY docs DESTINATION share/doc/gpu-workbench)

set(window "")
if(GPUWB_WINDOW)
    # The window's libraries have a folder of their own, so that no driver in the worker picks one of them up.
    # It is named in DT_RPATH, which unlike DT_RUNPATH also serves the libraries' own dependencies.
    set_target_properties(gpu-workbench PROPERTIES INSTALL_RPATH "$ORIGIN/../${qt_folder}")
    target_link_options(gpu-workbench PRIVATE LINKER:--disable-new-dtags)
    install(TARGETS gpu-workbench DESTINATION bin)
    set(window "$<TARGET_FILE:gpu-workbench>")
endif()

install(CODE "
    set(command_line \"$<TARGET_FILE:gpuwb>\")
    set(window \"${window}\")
    set(runtime_folder \"${runtime_folder}\")
    set(qt_folder \"${qt_folder}\")
    set(qt_plugins \"${QT6_INSTALL_PREFIX}/${QT6_INSTALL_PLUGINS}\")
    include(\"${CMAKE_CURRENT_LIST_DIR}/Bundle.cmake\")"
    COMPONENT bundle EXCLUDE_FROM_ALL)
