cmake_minimum_required(VERSION 3.21)
project(trajkit VERSION 0.1.0 LANGUAGES CXX)

option(TRAJKIT_PYTHON "Build the Python extension" OFF)
option(TRAJKIT_TESTS "Build the C++ tests" OFF)
option(TRAJKIT_BENCHMARKS "Build the C++ benchmarks; needs Google Benchmark" OFF)
option(TRAJKIT_WERROR "Treat warnings in our code as errors" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

# Settings for our own targets. None of them reaches a target that links to us.
function(trajkit_own_target target)
  target_compile_features(${target} PUBLIC cxx_std_17)
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wpedantic -Wshadow -fno-math-errno
                                           $<$<BOOL:${TRAJKIT_WERROR}>:-Werror>)
  set_target_properties(${target} PROPERTIES CXX_EXTENSIONS OFF POSITION_INDEPENDENT_CODE ON)
endfunction()

add_subdirectory(third_party/eigen)
add_subdirectory(cpp)

if(TRAJKIT_TESTS)
  enable_testing()
  add_subdirectory(tests/cpp)
endif()
if(TRAJKIT_BENCHMARKS)
  add_subdirectory(benchmarks)
endif()
