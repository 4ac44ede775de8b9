find_package(GTest REQUIRED)

add_executable(contract_tests backends/contract_test.cpp)
target_link_libraries(contract_tests PRIVATE gpuwb_experiments gpuwb_measure gpuwb_worker GTest::gmock_main)
