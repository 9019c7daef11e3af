if(TRAJKIT_SHARED)
  set(kind SHARED)
else()
  set(kind STATIC)
endif()

add_library(trajkit ${kind}
  src/dispatch.cpp
  src/leader.cpp
  src/memory.cpp
  src/motion/carry.cpp
  src/motion/complete.cpp
  src/motion/count.cpp
  src/motion/embed.cpp
  src/motion/fit.cpp
  src/motion/geometry/assign.cpp
  src/motion/geometry/group.cpp
  src/motion/geometry/groups.cpp
  src/motion/geometry/judge.cpp
  src/motion/geometry/labelling.cpp
  src/motion/geometry/lessons.cpp
  src/motion/geometry/merge.cpp
  src/motion/geometry/models.cpp
  src/motion/geometry/pairs.cpp
  src/motion/geometry/pieces.cpp
  src/motion/geometry/preferences.cpp
  src/motion/geometry/pull.cpp
  src/motion/geometry/screen.cpp
  src/motion/geometry/spectral.cpp
  src/motion/geometry/views.cpp
  src/motion/hierarchy.cpp
  src/motion/libtorch.cpp
  src/motion/libtorch_engine.cpp
  src/motion/model.cpp
  src/motion/native_engine.cpp
  src/motion/network.cpp
  src/motion/placeholders.cpp
  src/motion/runs.cpp
  src/motion/scene.cpp
  src/motion/segment.cpp
  src/motion/shipped.cpp
  src/motion/step_ratio.cpp
  src/motion/subspaces.cpp
  src/motion/ward.cpp
  src/motion/whitening.cpp
  src/parallel_for.cpp
  src/routes/backward.cpp
  src/routes/bundled.cpp
  src/routes/cartesian.cpp
  src/routes/channels.cpp
  src/routes/checks.cpp
  src/routes/classical_matrix.cpp
  src/routes/clean.cpp
  src/routes/clock_faults.cpp
  src/routes/distance.cpp
  src/routes/earth.cpp
  src/routes/geographic_sit.cpp
  src/routes/index/build.cpp
  src/routes/index/contents.cpp
  src/routes/index/file.cpp
  src/routes/index/fits.cpp
  src/routes/index/format.cpp
  src/routes/index/nearest.cpp
  src/routes/index/orders.cpp
  src/routes/index/passes.cpp
  src/routes/index/plane.cpp
  src/routes/index/polylines.cpp
  src/routes/index/probe.cpp
  src/routes/index/route_index.cpp
  src/routes/index/search_beads.cpp
  src/routes/index/search_near.cpp
  src/routes/index/search_outlines.cpp
  src/routes/index/section.cpp
  src/routes/index/segment.cpp
  src/routes/index/targets.cpp
  src/routes/jumps.cpp
  src/routes/match.cpp
  src/routes/measure.cpp
  src/routes/movement.cpp
  src/routes/order_fixes.cpp
  src/routes/pair_distance.cpp
  src/routes/pair_matrix.cpp
  src/routes/planar_sit.cpp
  src/routes/polyline.cpp
  src/routes/prepare.cpp
  src/routes/resample.cpp
  src/routes/sorted_parts.cpp
  src/routes/storage.cpp
  src/routes/suggest_step.cpp
  src/routes/tables.cpp
  src/routes/trajectories.cpp)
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

trajkit_build_in(judge_weights src/motion/geometry/judge.weights)
trajkit_build_in(shipped_weights ${PROJECT_SOURCE_DIR}/python/trajkit/motion/shipped.weights)
set_source_files_properties(src/motion/shipped.cpp PROPERTIES
                            COMPILE_OPTIONS -Wno-overlength-strings SKIP_PRECOMPILE_HEADERS ON)

# Compiles each kernel file as `trajkit::kernels::<name>_<file>` and adds it to a target. Further
# arguments are compiler flags.
function(trajkit_add_kernels target name vector_bytes)
  set(files classical fits merges offsets places preferences products sketches walks)
  set(contractions off fast fast fast off fast fast fast off)
  foreach(file contraction IN ZIP_LISTS files contractions)
    set(object ${target}_${name}_${file})
    add_library(${object} OBJECT ${trajkit_SOURCE_DIR}/cpp/src/kernels/${file}.cpp)
    trajkit_own_target(${object})
    target_include_directories(${object} PRIVATE ${trajkit_SOURCE_DIR}/cpp/src)
    target_compile_definitions(${object} PRIVATE TRAJKIT_INSTRUCTION_SET=${name}
                                                 TRAJKIT_VECTOR_BYTES=${vector_bytes})
    target_compile_options(${object} PRIVATE -ffp-contract=${contraction} ${ARGN})
    target_sources(${target} PRIVATE $<TARGET_OBJECTS:${object}>)
  endforeach()
endfunction()

trajkit_add_kernels(trajkit baseline 16)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64|amd64)$")
  trajkit_add_kernels(trajkit avx2 32 -mavx2 -mfma)
  trajkit_add_kernels(trajkit avx512 64 -mavx512f -mavx512dq -mavx512vl -mfma)
  target_compile_definitions(trajkit PRIVATE TRAJKIT_X86_KERNELS)
endif()
