foreach(name api_test kernels_test parallel_for_test)
  add_executable(${name} ${name}.cpp)
  trajkit_own_target(${name})
  target_link_libraries(${name} PRIVATE trajkit)
  add_test(NAME ${name} COMMAND ${name})
  set_tests_properties(${name} PROPERTIES TIMEOUT 300)
endforeach()
target_include_directories(kernels_test PRIVATE ${trajkit_SOURCE_DIR}/cpp/src)
target_include_directories(parallel_for_test PRIVATE ${trajkit_SOURCE_DIR}/cpp/src)

# The kernels at AVX-512's width but with baseline instructions, so that any machine can test them.
trajkit_add_kernels(kernels_test wide 64 -Wno-psabi)
