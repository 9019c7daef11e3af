cmake_minimum_required(VERSION 3.21)
project(trajkit VERSION 0.6.0 LANGUAGES CXX)

option(TRAJKIT_SHARED "Build a shared library, which keeps its copy of Eigen from the caller's" ON)
option(TRAJKIT_INSTALL "Install the library, its headers and its CMake package" ON)
option(TRAJKIT_OPENMP "Use OpenMP if it is found; without it, a call uses one thread" ON)
option(TRAJKIT_PYTHON "Build the Python extension" OFF)
option(TRAJKIT_TESTS "Build the C++ tests" OFF)
option(TRAJKIT_FUZZERS "Build the fuzzers with the tests; needs Clang" OFF)
option(TRAJKIT_BENCHMARKS "Build the C++ benchmarks; needs Google Benchmark" OFF)
option(TRAJKIT_WERROR "Treat warnings in our code as errors" OFF)

if(NOT CMAKE_CXX_COMPILER_ID MATCHES "GNU|Clang" OR WIN32)
  message(FATAL_ERROR "trajkit needs GCC or Clang, and a POSIX system")
endif()
if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

# Settings for our own targets. None of them reaches a target that links to us.
function(trajkit_own_target target)
  target_compile_features(${target} PUBLIC cxx_std_17)
  target_compile_options(${target} PRIVATE
    -Wall -Wextra -Wpedantic $<$<BOOL:${TRAJKIT_WERROR}>:-Werror>
    # In a unity build, one file's locals would shadow another's constants.
    $<$<NOT:$<BOOL:${CMAKE_UNITY_BUILD}>>:-Wshadow>
    # A parent project may ask for fast maths, but NaN means "unseen" here, and bounds need IEEE rounding.
    -fno-fast-math -fno-math-errno
    # It may also name no build type.
    "$<$<CONFIG:>:-O3;-DNDEBUG>")
  set_target_properties(${target} PROPERTIES CXX_EXTENSIONS OFF POSITION_INDEPENDENT_CODE ON)
endfunction()

include(GNUInstallDirs)
add_subdirectory(third_party/eigen)
add_subdirectory(cpp)

if(TRAJKIT_INSTALL)
  include(cmake/install.cmake)
endif()
if(TRAJKIT_PYTHON)
  add_subdirectory(cpp/bindings)
endif()
if(TRAJKIT_TESTS)
  enable_testing()
  add_subdirectory(tests/cpp)
endif()
if(TRAJKIT_BENCHMARKS)
  add_subdirectory(benchmarks/cpp)
endif()
