find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)
enable_testing()

# The cluster in memory, which the unit tests, the simulation and the contract suite share.
add_library(fake_cluster STATIC tests/unit/support/fake_kafka.cpp tests/unit/support/fake_ports.cpp)
target_link_libraries(fake_cluster PUBLIC cluster)

file(GLOB simulation_sources CONFIGURE_DEPENDS tests/simulation/*.cpp)
add_executable(simulate ${simulation_sources})
target_link_libraries(simulate PRIVATE fake_cluster reconciler_daemon ${allocator})

file(GLOB contract_sources CONFIGURE_DEPENDS tests/contract/*.cpp)
add_executable(contract_tests ${contract_sources})
target_link_libraries(contract_tests PRIVATE fake_cluster zk kafka GTest::gmock)
target_compile_options(contract_tests PRIVATE -O0)

add_library(unit_main STATIC tests/unit/main.cpp)
target_link_libraries(unit_main PUBLIC GTest::gmock)
add_executable(unit_tests)
target_link_libraries(unit_tests PRIVATE unit_main)

# Starting a process for each test would take as long as the tests do, so ctest runs them in shards.
set(shards 16)
foreach(shard RANGE 1 ${shards})
  math(EXPR index "${shard} - 1")
  add_test(NAME unit_tests_${shard} COMMAND unit_tests --gtest_brief=1)
  set_tests_properties(unit_tests_${shard} PROPERTIES
    ENVIRONMENT "GTEST_TOTAL_SHARDS=${shards};GTEST_SHARD_INDEX=${index}")
endforeach()

# Links the tests in tests/unit/FOLDER into unit_tests, with the libraries that they test. They can
# also be built alone, as FOLDER_tests.
function(add_unit_tests folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS tests/unit/${folder}/*.cpp)
  if(NOT sources)
    return()
  endif()
  add_library(${folder}_cases OBJECT ${sources})
  target_link_libraries(${folder}_cases PUBLIC ${ARGN} GTest::gmock rapidcheck ${json})
  # Optimising test code takes far longer than running it.
  target_compile_options(${folder}_cases PRIVATE -O0)
  target_compile_definitions(${folder}_cases PRIVATE TOPICKEEPER_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  target_link_libraries(unit_tests PRIVATE ${folder}_cases)
  add_executable(${folder}_tests EXCLUDE_FROM_ALL)
  target_link_libraries(${folder}_tests PRIVATE ${folder}_cases unit_main)
endfunction()

foreach(folder base cluster zk kafka spec report integrations)
  add_unit_tests(${folder} ${folder})
endforeach()
add_unit_tests(planner planner fake_cluster)
add_unit_tests(reconciler reconciler_server fake_cluster)
add_unit_tests(cli cli fake_cluster)

# What a build without ZOOKEEPER_PREFIX does when it is asked for TLS or SASL.
find_library(ZOOKEEPER_LIBRARY zookeeper_mt REQUIRED)
add_executable(plain_zookeeper_tests tests/unit/plain_zookeeper_test.cpp zk/client/handle.cpp)
target_link_libraries(plain_zookeeper_tests
  PRIVATE base OpenSSL::SSL ${ZOOKEEPER_LIBRARY} GTest::gtest_main)
target_compile_options(plain_zookeeper_tests PRIVATE -O0 -DTHREADED)
add_dependencies(unit_tests plain_zookeeper_tests)
add_test(NAME plain_zookeeper_tests COMMAND plain_zookeeper_tests)

add_custom_target(benchmarks)
function(add_benchmark name)
  add_executable(${name} EXCLUDE_FROM_ALL bench/${name}.cpp)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bench)
  target_link_libraries(${name} PRIVATE ${ARGN})
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR})
  add_dependencies(benchmarks ${name})
endfunction()

add_benchmark(bare_read zookeeper)
add_benchmark(bare_write zookeeper fmt::fmt)
add_benchmark(relocate planner)
add_benchmark(move_time fake_cluster reconciler_executor)

# Needs clang. See scripts/fuzz.
option(TOPICKEEPER_FUZZERS "Build the libFuzzer targets" OFF)
function(add_fuzzer name library)
  add_executable(${name} tests/fuzz/${name}.cpp)
  target_link_libraries(${name} PRIVATE ${library})
  target_link_options(${name} PRIVATE -fsanitize=fuzzer)
endfunction()

if(TOPICKEEPER_FUZZERS)
  add_fuzzer(jaas kafka)
  add_fuzzer(jks kafka)
  add_fuzzer(kafka_decoder kafka)
  add_fuzzer(offset_file spec)
  add_fuzzer(properties kafka)
  add_fuzzer(yaml_loader spec)
  add_fuzzer(zookeeper_replies zk)
endif()
