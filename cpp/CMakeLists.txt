# Every source under src is built, so a new file needs no edit here.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} src/*.cpp)
list(FILTER sources EXCLUDE REGEX /kernels/)

find_package(Threads REQUIRED)
set(dependencies Threads::Threads ${CMAKE_DL_LIBS})
if(TRAJKIT_OPENMP)
  find_package(OpenMP COMPONENTS CXX)
  if(OpenMP_CXX_FOUND)
    list(APPEND dependencies OpenMP::OpenMP_CXX)
    set(TRAJKIT_HAS_OPENMP ON PARENT_SCOPE)
  else()
    message(WARNING "OpenMP was not found, so trajkit will use one thread")
  endif()
endif()

# All but the kernels.
add_library(trajkit_portable OBJECT ${sources})
trajkit_own_target(trajkit_portable)
target_include_directories(trajkit_portable PRIVATE include src ${CMAKE_CURRENT_BINARY_DIR}/generated)
target_link_libraries(trajkit_portable PRIVATE trajkit_eigen ${dependencies})
# Without fused multiply-adds, resampling rounds the same way on every processor.
target_compile_options(trajkit_portable PRIVATE -ffp-contract=off)
# All threads go through parallel_for.
target_compile_definitions(trajkit_portable PRIVATE EIGEN_DONT_PARALLELIZE)
target_precompile_headers(trajkit_portable PRIVATE <Eigen/Core> <filesystem> <functional> <memory>)
if(TRAJKIT_SHARED)
  set_target_properties(trajkit_portable PROPERTIES CXX_VISIBILITY_PRESET default)
endif()

# With CMAKE_UNITY_BUILD, as for the sanitizers and clang-tidy, each folder is one translation unit.
# So the files of a folder must not define the same name twice, even in anonymous namespaces.
set_target_properties(trajkit_portable PROPERTIES UNITY_BUILD_MODE GROUP)
foreach(source IN LISTS sources)
  cmake_path(GET source PARENT_PATH folder)
  string(MAKE_C_IDENTIFIER ${folder} group)
  set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
endforeach()

# Makes a file's bytes into generated/<name>.inc, a string literal.
function(trajkit_build_in name file)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
  file(READ ${file} bytes HEX)
  string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${bytes}")
  file(CONFIGURE OUTPUT generated/${name}.inc CONTENT "\"${bytes}\"")
endfunction()

trajkit_build_in(shipped_weights ${PROJECT_SOURCE_DIR}/models/shipped.weights)
target_compile_options(trajkit_portable PRIVATE -Wno-overlength-strings)

# Compiles every kernel for one instruction set (see src/core/kernel.hpp), as the object library
# trajkit_<name>. Further arguments are compiler flags.
function(trajkit_add_kernels name vector_bytes)
  set(src ${trajkit_SOURCE_DIR}/cpp/src)
  file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE ${src} ${src}/*.cpp)
  list(FILTER files INCLUDE REGEX /kernels/)
  # These may use fused multiply-adds. The others round the same way on every processor.
  set(fused ${files})
  list(FILTER fused INCLUDE REGEX "^motion/|/(offsets|sketches).cpp$")
  list(TRANSFORM files PREPEND ${src}/)
  list(TRANSFORM fused PREPEND ${src}/)
  set_source_files_properties(${fused} PROPERTIES COMPILE_OPTIONS -ffp-contract=fast)

  set(target trajkit_${name})
  add_library(${target} OBJECT ${files})
  trajkit_own_target(${target})
  set_target_properties(${target} PROPERTIES UNITY_BUILD OFF)
  target_include_directories(${target} PRIVATE ${src} ${src}/../include)
  target_compile_definitions(${target} PRIVATE TRAJKIT_INSTRUCTION_SET=${name} TRAJKIT_VECTOR_BYTES=${vector_bytes})
  target_compile_options(${target} PRIVATE -ffp-contract=off ${ARGN})
endfunction()

trajkit_add_kernels(baseline 16)
set(objects $<TARGET_OBJECTS:trajkit_portable> $<TARGET_OBJECTS:trajkit_baseline>)
include(CheckCXXSymbolExists)
check_cxx_symbol_exists(__x86_64__ "" TRAJKIT_X86_64)
if(TRAJKIT_X86_64)
  trajkit_add_kernels(avx2 32 -mavx2 -mfma)
  trajkit_add_kernels(avx512 64 -mavx512f -mavx512dq -mavx512vl -mfma)
  list(APPEND objects $<TARGET_OBJECTS:trajkit_avx2> $<TARGET_OBJECTS:trajkit_avx512>)
endif()

# A library of those objects. Further arguments go to add_library.
function(trajkit_add_library name)
  add_library(${name} ${ARGN} ${objects})
  trajkit_own_target(${name})
  target_include_directories(${name}
    PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  target_link_libraries(${name} PUBLIC $<BUILD_INTERFACE:trajkit_eigen> PRIVATE ${dependencies})
endfunction()

if(TRAJKIT_SHARED)
  trajkit_add_library(trajkit SHARED)
  set_target_properties(trajkit PROPERTIES
    VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
    LINK_DEPENDS ${PROJECT_SOURCE_DIR}/cmake/exports.map)
  if(NOT APPLE)
    # It is never unloaded, since its threads wait for the next call.
    target_link_options(trajkit PRIVATE
      LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/exports.map LINKER:-Bsymbolic-functions LINKER:-z,nodelete)
  endif()
  # For the Python extension, which always holds the core.
  trajkit_add_library(trajkit_static STATIC EXCLUDE_FROM_ALL)
else()
  trajkit_add_library(trajkit STATIC)
  add_library(trajkit_static ALIAS trajkit)
endif()
add_library(trajkit::trajkit ALIAS trajkit)
