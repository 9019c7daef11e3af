set(TRAJKIT_LIBTORCH "" CACHE FILEPATH "libtorch_cpu.so, to test the motion network through it too")
set(weights ${trajkit_SOURCE_DIR}/python/trajkit/motion/shipped.weights)

# Further arguments are passed to the program.
function(trajkit_add_test name)
  add_executable(${name} ${name}.cpp)
  trajkit_own_target(${name})
  target_link_libraries(${name} PRIVATE trajkit)
  add_test(NAME ${name} COMMAND ${name} ${ARGN})
  set_tests_properties(${name} PROPERTIES TIMEOUT 300)
endfunction()

trajkit_add_test(api_test)
trajkit_add_test(index_test ${CMAKE_CURRENT_BINARY_DIR}/index_test_files)
trajkit_add_test(motion_test ${weights})
if(TRAJKIT_LIBTORCH)
  add_test(NAME motion_test_on_libtorch COMMAND motion_test ${weights} ${TRAJKIT_LIBTORCH})
endif()

foreach(name geometry_kernels_test kernels_test motion_kernels_test parallel_for_test)
  trajkit_add_test(${name})
  target_include_directories(${name} PRIVATE ${trajkit_SOURCE_DIR}/cpp/src)
endforeach()

# The kernels at AVX-512's width but with baseline instructions, so that any machine can test them.
add_library(wide_kernels STATIC)
set_target_properties(wide_kernels PROPERTIES LINKER_LANGUAGE CXX)
trajkit_add_kernels(wide_kernels wide 64 -Wno-psabi)
foreach(name geometry_kernels_test kernels_test motion_kernels_test)
  target_link_libraries(${name} PRIVATE wide_kernels)
endforeach()
