gpuwb_part(core/model
    SOURCES averages.cpp call.cpp device.cpp events.cpp link.cpp params.cpp session.cpp text.cpp units.cpp)

gpuwb_part(core/system
    SOURCES burners.cpp descriptor.cpp files.cpp foreground.cpp process.cpp terminal.cpp
    PRIVATE gpuwb_model Threads::Threads)

gpuwb_part(core/measure
    SOURCES aggregation_problem.cpp bench.cpp elements.cpp gemm_problem.cpp inputs.cpp interleaving.cpp
            latency_problems.cpp pacing.cpp sampler.cpp statistics.cpp transfer_problem.cpp
    PUBLIC gpuwb_api
    PRIVATE Threads::Threads)

gpuwb_part(core/experiments
    SOURCES aggregation.cpp bandwidth.cpp catalogue.cpp experiment.cpp gemm.cpp gemm_points.cpp
            interference.cpp latency.cpp latency_modes.cpp plan.cpp power.cpp rerun.cpp
    PUBLIC gpuwb_model
    PRIVATE gpuwb_measure)

gpuwb_part(core/telemetry
    SOURCES disk_sensor.cpp drm_clients.cpp pci_links.cpp drm_sensor.cpp host_info.cpp host_sensor.cpp
            host_settings.cpp nvml_clients.cpp nvml_sensor.cpp own_processes.cpp proc_files.cpp
            program_sensor.cpp quota_sensor.cpp recorder.cpp
    PUBLIC gpuwb_model
    PRIVATE gpuwb_system Threads::Threads ${CMAKE_DL_LIBS})

gpuwb_part(core/diagnosis
    SOURCES clock_caps.cpp clock_ramp.cpp cpu_quota.cpp crossover.cpp diagnosis.cpp figures.cpp first_use.cpp
            gemm_layout.cpp gemm_shape.cpp gpu_contention.cpp host_load.cpp host_memory.cpp host_scan.cpp
            idle_wake.cpp interference.cpp io_pressure.cpp link_rate.cpp power_cap.cpp power_saving.cpp rerun.cpp
            stretches.cpp thermal.cpp
    PUBLIC gpuwb_model)

gpuwb_part(core/views
    SOURCES ceiling.cpp chart.cpp headlines.cpp readings.cpp selection.cpp table.cpp timeline.cpp
    PUBLIC gpuwb_diagnosis gpuwb_experiments)

gpuwb_part(core/storage
    SOURCES fields.cpp json.cpp session_file.cpp summary.cpp
    PUBLIC gpuwb_model nlohmann_json::nlohmann_json
    PRIVATE gpuwb_diagnosis gpuwb_experiments gpuwb_measure gpuwb_system)

gpuwb_part(core/worker
    SOURCES cold_start.cpp load.cpp load_job.cpp outbox.cpp plugins.cpp protocol.cpp run_job.cpp supervisor.cpp
            watching.cpp worker.cpp
    PUBLIC gpuwb_api gpuwb_model gpuwb_system
    PRIVATE gpuwb_experiments gpuwb_measure gpuwb_storage gpuwb_telemetry Threads::Threads ${CMAKE_DL_LIBS})
target_compile_definitions(gpuwb_worker PRIVATE GPUWB_PLUGIN_SUBFOLDER="${GPUWB_PLUGIN_SUBFOLDER}")
target_compile_definitions(gpuwb_model PRIVATE GPUWB_VERSION="${PROJECT_VERSION}")
