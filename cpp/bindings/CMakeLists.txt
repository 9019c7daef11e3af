find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
find_package(pybind11 CONFIG REQUIRED)

pybind11_add_module(_core NO_EXTRAS
  cluster.cpp corridors.cpp deviations.cpp fixes.cpp index.cpp legs.cpp module.cpp motion.cpp small_pair.cpp)
trajkit_own_target(_core)
# For what only Python needs, such as the inputs that the scene network is trained on.
target_include_directories(_core PRIVATE ../src)
target_link_libraries(_core PRIVATE trajkit_static)
if(NOT APPLE)
  # Other extensions in the process have their own Eigen; see cmake/exports.map.
  target_link_options(_core PRIVATE LINKER:--exclude-libs,ALL)
endif()
install(TARGETS _core DESTINATION trajkit COMPONENT python EXCLUDE_FROM_ALL)
