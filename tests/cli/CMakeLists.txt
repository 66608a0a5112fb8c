gnomon_add_test(cli-tests DEVICE SOURCES command_test.cpp staging_test.cpp LIBRARIES gnomon-cli gnomon-truth)
target_compile_definitions(cli-tests PRIVATE GNOMON_PROGRAM="$<TARGET_FILE:gnomon>"
                                             GNOMON_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
add_dependencies(cli-tests gnomon)

# A user's program is not built with the sanitizers that the libraries would need.
if(NOT GNOMON_SANITIZE)
  add_test(NAME install-test COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/install_test.sh ${PROJECT_BINARY_DIR}
                                     ${CMAKE_CXX_COMPILER} ${CMAKE_INSTALL_LIBDIR})
  set_tests_properties(install-test PROPERTIES ENVIRONMENT GNOMON_DEVICE=cpu)
endif()
# Never built here: this gives the linter their compile commands.
add_library(consumer-sources OBJECT EXCLUDE_FROM_ALL consumer/picture.cpp consumer/squares.cpp)
target_link_libraries(consumer-sources PRIVATE gnomon-metal gnomon-render)
