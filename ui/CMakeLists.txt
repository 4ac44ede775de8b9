find_package(QCustomPlotQt6 REQUIRED)

# Only the headers named here go through moc.
function(gpuwb_moc target)
    qt6_wrap_cpp(generated ${ARGN} TARGET ${target})
    target_sources(${target} PRIVATE ${generated})
endfunction()

gpuwb_part(ui/style
    PUBLIC gpuwb_model Qt6::Widgets)

gpuwb_part(ui/models
    PUBLIC gpuwb_fleet gpuwb_runner gpuwb_storage gpuwb_views gpuwb_worker Qt6::Core)
gpuwb_moc(gpuwb_models models/comparer.hpp models/background_queue.hpp models/fleet_model.hpp
    models/library.hpp models/live_sensors.hpp models/own_loads.hpp models/setup.hpp models/workbench.hpp)

# The examples are stored compressed, and compiled in, so that they are found wherever the program is.
set(examples "${CMAKE_CURRENT_BINARY_DIR}/examples")
file(GLOB archives CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/resources/examples/*.tar.xz")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${archives})
set(sessions)
foreach(archive IN LISTS archives)
    cmake_path(GET archive STEM name)
    file(ARCHIVE_EXTRACT INPUT "${archive}" DESTINATION "${examples}/unpacked")
    configure_file("${examples}/unpacked/${name}.gpuwb" "${examples}/${name}.gpuwb" COPYONLY)
    # The title stands apart, so that listing the examples at each start parses none of them.
    file(READ "${examples}/${name}.gpuwb" text)
    string(JSON title GET "${text}" title)
    file(CONFIGURE OUTPUT "${examples}/${name}.gpuwb.title" CONTENT "@title@" @ONLY)
    list(APPEND sessions "${examples}/${name}.gpuwb" "${examples}/${name}.gpuwb.title")
endforeach()
set(fleet "${PROJECT_SOURCE_DIR}/resources/examples/fleet/nodes.tar.xz")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${fleet}")
file(ARCHIVE_EXTRACT INPUT "${fleet}" DESTINATION "${examples}/unpacked/fleet")
file(GLOB nodes RELATIVE "${examples}/unpacked" "${examples}/unpacked/fleet/*.gpuwb")
foreach(node IN LISTS nodes)
    configure_file("${examples}/unpacked/${node}" "${examples}/${node}" COPYONLY)
    list(APPEND sessions "${examples}/${node}")
endforeach()
qt6_add_resources(gpuwb_models examples PREFIX /examples BASE "${examples}" FILES ${sessions})
qt6_add_resources(gpuwb_models icons BASE "${PROJECT_SOURCE_DIR}/resources" PREFIX /
    FILES "${PROJECT_SOURCE_DIR}/resources/icons/gpu-workbench.svg")

gpuwb_part(ui/plots
    PUBLIC gpuwb_style gpuwb_views
    PRIVATE gpuwb_reports gpuwb_system Qt6::Svg QCustomPlotQt6::QCustomPlotQt6)
target_compile_definitions(gpuwb_plots PRIVATE QCUSTOMPLOT_USE_LIBRARY)

gpuwb_part(ui/report
    PUBLIC gpuwb_reports
    PRIVATE gpuwb_plots)

gpuwb_part(ui/pages
    PUBLIC gpuwb_models gpuwb_style
    PRIVATE gpuwb_plots gpuwb_reports gpuwb_system)
