# What `cmake --install` gives: the package for find_package(trajkit).

include(CMakePackageConfigHelpers)
set(package ${CMAKE_INSTALL_LIBDIR}/cmake/trajkit)
set(eigen_copy ${CMAKE_INSTALL_INCLUDEDIR}/trajkit/third_party)

install(TARGETS trajkit EXPORT trajkit)
install(EXPORT trajkit NAMESPACE trajkit:: FILE trajkitTargets.cmake DESTINATION ${package})
install(DIRECTORY cpp/include/ TYPE INCLUDE)
# Eigen's target may name several folders, of which one has it.
set(eigen_folders $<TARGET_PROPERTY:trajkit_eigen,INTERFACE_INCLUDE_DIRECTORIES>)
install(DIRECTORY $<JOIN:${eigen_folders},/Eigen$<SEMICOLON>>/Eigen DESTINATION ${eigen_copy} OPTIONAL)
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/trajkit)
install(FILES third_party/eigen/README.md DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/trajkit RENAME EIGEN.md)

configure_package_config_file(cmake/trajkitConfig.cmake.in trajkitConfig.cmake
                              INSTALL_DESTINATION ${package} PATH_VARS eigen_copy)
write_basic_package_version_file(trajkitConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/trajkitConfig.cmake ${PROJECT_BINARY_DIR}/trajkitConfigVersion.cmake
        DESTINATION ${package})
