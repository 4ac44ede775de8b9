gpuwb_part(core/model
    SOURCES device.cpp events.cpp params.cpp session.cpp text.cpp units.cpp)

gpuwb_part(core/system
    SOURCES descriptor.cpp files.cpp process.cpp terminal.cpp
    PRIVATE gpuwb_model Threads::Threads)

gpuwb_part(core/measure
    SOURCES aggregation_problem.cpp bench.cpp gemm_problem.cpp inputs.cpp sampler.cpp statistics.cpp
    PUBLIC gpuwb_api
    PRIVATE Threads::Threads)

gpuwb_part(core/experiments
    SOURCES aggregation.cpp bandwidth.cpp catalogue.cpp experiment.cpp gemm.cpp latency.cpp plan.cpp
    PUBLIC gpuwb_model
    PRIVATE gpuwb_measure)

gpuwb_part(core/telemetry
    SOURCES host_info.cpp host_sensor.cpp nvml_sensor.cpp proc_files.cpp recorder.cpp
    PUBLIC gpuwb_model
    PRIVATE Threads::Threads ${CMAKE_DL_LIBS})

gpuwb_part(core/diagnosis
    SOURCES diagnosis.cpp host_load.cpp power_cap.cpp rules.cpp
    PUBLIC gpuwb_model)

gpuwb_part(core/views
    SOURCES ceiling.cpp chart.cpp headlines.cpp selection.cpp table.cpp timeline.cpp
    PUBLIC gpuwb_diagnosis gpuwb_experiments)

gpuwb_part(core/storage
    SOURCES fields.cpp json.cpp session_file.cpp summary.cpp
    PUBLIC gpuwb_model nlohmann_json::nlohmann_json
    PRIVATE gpuwb_diagnosis gpuwb_experiments gpuwb_measure gpuwb_system)

gpuwb_part(core/worker
    SOURCES outbox.cpp plugins.cpp protocol.cpp supervisor.cpp worker.cpp
    PUBLIC gpuwb_api gpuwb_model gpuwb_system
    PRIVATE gpuwb_experiments gpuwb_measure gpuwb_storage gpuwb_telemetry Threads::Threads ${CMAKE_DL_LIBS})
target_compile_definitions(gpuwb_worker PRIVATE GPUWB_PLUGIN_SUBFOLDER="${GPUWB_PLUGIN_SUBFOLDER}")
target_compile_definitions(gpuwb_model PRIVATE GPUWB_VERSION="${PROJECT_VERSION}")
