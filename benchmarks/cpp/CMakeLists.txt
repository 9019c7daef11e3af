find_package(benchmark REQUIRED)

add_library(trajkit_harness STATIC harness.cpp routes.cpp tracks.cpp)
trajkit_own_target(trajkit_harness)
# For making input, such as Earth-centred points for the plain loop. What is timed is the public API.
target_include_directories(trajkit_harness PUBLIC ${trajkit_SOURCE_DIR}/cpp/src)
target_link_libraries(trajkit_harness PUBLIC trajkit PRIVATE benchmark::benchmark)

foreach(name inference matrices operations resampling search)
  add_executable(bench_${name} ${name}.cpp)
  trajkit_own_target(bench_${name})
  target_link_libraries(bench_${name} PRIVATE trajkit_harness)
  set_target_properties(bench_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${trajkit_BINARY_DIR})
endforeach()

# Only the baseline is built for this very processor; trajkit is measured as it ships.
target_sources(bench_matrices PRIVATE known_offsets.cpp plain_loop.cpp)
set_source_files_properties(plain_loop.cpp PROPERTIES COMPILE_OPTIONS "-O3;-march=native;-ffast-math")
