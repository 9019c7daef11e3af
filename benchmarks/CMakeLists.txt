find_package(benchmark REQUIRED)

add_executable(trajkit_benchmarks routes.cpp plain_loop.cpp)
trajkit_own_target(trajkit_benchmarks)
target_link_libraries(trajkit_benchmarks PRIVATE trajkit benchmark::benchmark)
# Only the baseline is built for this very processor; trajkit is measured as it ships.
set_source_files_properties(plain_loop.cpp PROPERTIES COMPILE_OPTIONS "-O3;-march=native;-ffast-math")
