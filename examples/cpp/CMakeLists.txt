cmake_minimum_required(VERSION 3.21)
project(my_tool LANGUAGES CXX)

set(TRAJKIT_SOURCE "" CACHE PATH "A checkout of trajkit, to build in place of finding the installed package")
if(TRAJKIT_SOURCE)
  add_subdirectory(${TRAJKIT_SOURCE} trajkit)
else()
  find_package(trajkit 0.6 REQUIRED)
endif()

add_executable(my_tool clusters.cpp main.cpp motion.cpp routes.cpp)
target_link_libraries(my_tool PRIVATE trajkit::trajkit)
