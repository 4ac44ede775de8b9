find_package(QCustomPlotQt6 REQUIRED)

# Only the headers named here go through moc.
function(gpuwb_moc target)
    qt6_wrap_cpp(generated ${ARGN} TARGET ${target})
    target_sources(${target} PRIVATE ${generated})
endfunction()

gpuwb_part(ui/style
    PUBLIC Qt6::Widgets)

gpuwb_part(ui/models
    PUBLIC gpuwb_views gpuwb_worker Qt6::Core
    PRIVATE gpuwb_storage)
gpuwb_moc(gpuwb_models models/live_sensors.hpp models/own_loads.hpp models/workbench.hpp)

gpuwb_part(ui/plots
    PUBLIC gpuwb_style gpuwb_views
    PRIVATE gpuwb_reports gpuwb_system Qt6::Svg QCustomPlotQt6::QCustomPlotQt6)
target_compile_definitions(gpuwb_plots PRIVATE QCUSTOMPLOT_USE_LIBRARY)

gpuwb_part(ui/report
    PUBLIC gpuwb_reports
    PRIVATE gpuwb_plots)

gpuwb_part(ui/pages
    PUBLIC gpuwb_models gpuwb_style
    PRIVATE gpuwb_plots)
