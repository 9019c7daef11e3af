set(TRAJKIT_LIBTORCH "" CACHE FILEPATH "libtorch_cpu.so, to test the motion network through it too")
set(TRAJKIT_TEST_LAUNCHER "" CACHE STRING "A command that runs each test, such as an emulator")
set(fixtures ${trajkit_SOURCE_DIR}/tests/fixtures)

# Further arguments are passed to the program.
function(trajkit_add_test name)
  add_executable(${name} ${name}.cpp)
  trajkit_own_target(${name})
  target_link_libraries(${name} PRIVATE trajkit Threads::Threads)
  add_test(NAME ${name} COMMAND ${TRAJKIT_TEST_LAUNCHER} $<TARGET_FILE:${name}> ${ARGN})
  set_tests_properties(${name} PROPERTIES TIMEOUT 900)
endfunction()

find_package(Threads REQUIRED)

# Through the public headers alone.
trajkit_add_test(api_test)
trajkit_add_test(cluster_test)
trajkit_add_test(corridors_test)
trajkit_add_test(deviations_test)
trajkit_add_test(find_routes_test)
trajkit_add_test(index_test ${CMAKE_CURRENT_BINARY_DIR}/index_test_files)
trajkit_add_test(measures_test)
trajkit_add_test(motion_test)
trajkit_add_test(save_test ${CMAKE_CURRENT_BINARY_DIR}/save_test_files)
trajkit_add_test(split_test)
trajkit_add_test(stored_test ${fixtures})
if(TRAJKIT_LIBTORCH)
  add_test(NAME motion_test_on_libtorch COMMAND motion_test ${TRAJKIT_LIBTORCH})
endif()

foreach(name forged_test geometry_kernels_test kernels_test motion_kernels_test parallel_for_test)
  trajkit_add_test(${name})
  target_include_directories(${name} PRIVATE ${trajkit_SOURCE_DIR}/cpp/src)
endforeach()

# The kernels at AVX-512's width but with baseline instructions, so that any machine can test them.
trajkit_add_kernels(wide 64 -Wno-psabi)
foreach(name geometry_kernels_test kernels_test motion_kernels_test)
  target_link_libraries(${name} PRIVATE trajkit_wide)
endforeach()

add_library(forgery STATIC fuzz/forgery.cpp)
trajkit_own_target(forgery)
target_include_directories(forgery PRIVATE ${trajkit_SOURCE_DIR}/cpp/src)
target_link_libraries(forgery PUBLIC trajkit)
target_link_libraries(forged_test PRIVATE forgery)

if(TRAJKIT_FUZZERS)
  # libFuzzer needs some coverage to start. The preset `fuzzers` gives it that of the core too.
  target_compile_options(forgery PRIVATE -fsanitize=fuzzer-no-link)
  foreach(name fuzz_index fuzz_routes fuzz_weights)
    add_executable(${name} fuzz/${name}.cpp)
    trajkit_own_target(${name})
    target_link_libraries(${name} PRIVATE forgery -fsanitize=fuzzer)
    add_test(NAME ${name} COMMAND ${name} -seed=1 -runs=100)
  endforeach()
endif()
