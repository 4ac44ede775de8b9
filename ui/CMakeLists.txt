find_package(QCustomPlotQt6 REQUIRED)

# Only the headers named here go through moc.
function(gpuwb_moc target)
    qt6_wrap_cpp(generated ${ARGN} TARGET ${target})
    target_sources(${target} PRIVATE ${generated})
endfunction()

gpuwb_part(ui/style
    SOURCES theme.cpp widgets.cpp
    PUBLIC Qt6::Widgets)

gpuwb_part(ui/models
    SOURCES live_sensors.cpp own_loads.cpp result_table_model.cpp workbench.cpp
    PUBLIC gpuwb_views gpuwb_worker Qt6::Core
    PRIVATE gpuwb_storage)
gpuwb_moc(gpuwb_models models/live_sensors.hpp models/own_loads.hpp models/workbench.hpp)

gpuwb_part(ui/plots
    SOURCES canvas.cpp chart_plot.cpp telemetry_strip.cpp
    PUBLIC gpuwb_style gpuwb_views
    PRIVATE QCustomPlotQt6::QCustomPlotQt6)
target_compile_definitions(gpuwb_plots PRIVATE QCUSTOMPLOT_USE_LIBRARY)

gpuwb_part(ui/pages
    SOURCES application.cpp banner.cpp findings_panel.cpp loads_button.cpp main_window.cpp overview_page.cpp
            parameter_form.cpp readings_cards.cpp result_table.cpp run_bar.cpp sensors_page.cpp test_page.cpp
    PUBLIC gpuwb_models gpuwb_style
    PRIVATE gpuwb_plots)
