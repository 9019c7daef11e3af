if(TRAJKIT_SHARED)
  set(kind SHARED)
else()
  set(kind STATIC)
endif()

# Every source under src is built. Those in a `kernels` folder are left to trajkit_add_kernels.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} src/*.cpp)
list(FILTER sources EXCLUDE REGEX /kernels/)
add_library(trajkit ${kind} ${sources})
add_library(trajkit::trajkit ALIAS trajkit)
trajkit_own_target(trajkit)
target_include_directories(trajkit
  PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>
  PRIVATE src ${CMAKE_CURRENT_BINARY_DIR}/generated)
# Without fused multiply-adds, resampling rounds the same way on every processor.
target_compile_options(trajkit PRIVATE -ffp-contract=off)
# All threads go through parallel_for.
target_compile_definitions(trajkit PRIVATE EIGEN_DONT_PARALLELIZE)
target_precompile_headers(trajkit PRIVATE <Eigen/Core> <filesystem> <functional> <memory>)

find_package(Threads REQUIRED)
target_link_libraries(trajkit PUBLIC $<BUILD_INTERFACE:trajkit_eigen> PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
if(TRAJKIT_OPENMP)
  find_package(OpenMP COMPONENTS CXX)
  if(OpenMP_CXX_FOUND)
    target_link_libraries(trajkit PRIVATE OpenMP::OpenMP_CXX)
    set(TRAJKIT_HAS_OPENMP ON PARENT_SCOPE)
  else()
    message(WARNING "OpenMP was not found, so trajkit will use one thread")
  endif()
endif()

if(TRAJKIT_SHARED)
  set_target_properties(trajkit PROPERTIES
    VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
    CXX_VISIBILITY_PRESET default LINK_DEPENDS ${PROJECT_SOURCE_DIR}/cmake/exports.map)
  if(NOT APPLE)
    # It is never unloaded, since its threads wait for the next call.
    target_link_options(trajkit PRIVATE
      LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/exports.map LINKER:-Bsymbolic-functions LINKER:-z,nodelete)
  endif()
endif()

# Makes a file's bytes into generated/<name>.inc, a string literal.
function(trajkit_build_in name file)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
  file(READ ${file} bytes HEX)
  string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${bytes}")
  file(CONFIGURE OUTPUT generated/${name}.inc CONTENT "\"${bytes}\"")
endfunction()

trajkit_build_in(classifier_weights ${PROJECT_SOURCE_DIR}/models/classifiers.weights)
trajkit_build_in(shipped_weights ${PROJECT_SOURCE_DIR}/models/shipped.weights)
set_source_files_properties(src/motion/shipped.cpp PROPERTIES
                            COMPILE_OPTIONS -Wno-overlength-strings SKIP_PRECOMPILE_HEADERS ON)

# Compiles every kernel for one instruction set (see src/core/kernel.hpp) and adds them to a target.
# Further arguments are compiler flags.
function(trajkit_add_kernels target name vector_bytes)
  set(src ${trajkit_SOURCE_DIR}/cpp/src)
  file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE ${src} ${src}/*.cpp)
  list(FILTER files INCLUDE REGEX /kernels/)
  # These may use fused multiply-adds. The others round the same way on every processor.
  set(fused ${files})
  list(FILTER fused INCLUDE REGEX "^motion/|/(offsets|sketches).cpp$")
  list(TRANSFORM files PREPEND ${src}/)
  list(TRANSFORM fused PREPEND ${src}/)
  set_source_files_properties(${fused} PROPERTIES COMPILE_OPTIONS -ffp-contract=fast)

  set(objects ${target}_${name})
  add_library(${objects} OBJECT ${files})
  trajkit_own_target(${objects})
  target_include_directories(${objects} PRIVATE ${src} ${src}/../include)
  target_compile_definitions(${objects} PRIVATE TRAJKIT_INSTRUCTION_SET=${name} TRAJKIT_VECTOR_BYTES=${vector_bytes})
  target_compile_options(${objects} PRIVATE -ffp-contract=off ${ARGN})
  target_sources(${target} PRIVATE $<TARGET_OBJECTS:${objects}>)
endfunction()

trajkit_add_kernels(trajkit baseline 16)
include(CheckCXXSymbolExists)
check_cxx_symbol_exists(__x86_64__ "" TRAJKIT_X86_64)
if(TRAJKIT_X86_64)
  trajkit_add_kernels(trajkit avx2 32 -mavx2 -mfma)
  trajkit_add_kernels(trajkit avx512 64 -mavx512f -mavx512dq -mavx512vl -mfma)
endif()
