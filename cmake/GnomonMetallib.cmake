# gnomon_add_metallib(TARGET SOURCES file... [OUTPUT file] [INCLUDE_DIRECTORIES folder...]
#                     [DEFINITIONS NAME[=VALUE]...] [OPTIONS flag...])
# Compiles Metal sources into one library, and again whenever they or their headers change. OUTPUT is relative to the
# current binary folder, and defaults to default.metallib, which newDefaultLibrary() opens beside the executable.
function(gnomon_add_metallib target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "OUTPUT" "SOURCES;INCLUDE_DIRECTORIES;DEFINITIONS;OPTIONS")
  if(NOT arg_SOURCES OR arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "Usage: gnomon_add_metallib(TARGET SOURCES file... [OUTPUT file] ...)")
  endif()
  if(NOT arg_OUTPUT)
    set(arg_OUTPUT default.metallib)
  endif()
  cmake_path(ABSOLUTE_PATH arg_OUTPUT BASE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR} NORMALIZE)
  cmake_path(GET arg_OUTPUT PARENT_PATH folder)
  cmake_path(GET arg_OUTPUT FILENAME name)

  set(sources)
  foreach(source IN LISTS arg_SOURCES)
    cmake_path(ABSOLUTE_PATH source NORMALIZE)
    list(APPEND sources ${source})
  endforeach()
  set(flags ${arg_OPTIONS})
  foreach(include IN LISTS arg_INCLUDE_DIRECTORIES)
    cmake_path(ABSOLUTE_PATH include NORMALIZE)
    list(APPEND flags -I${include})
  endforeach()
  list(TRANSFORM arg_DEFINITIONS PREPEND -D)

  set(depfile ${CMAKE_CURRENT_BINARY_DIR}/${target}.d)
  add_custom_command(OUTPUT ${arg_OUTPUT}
    COMMAND ${CMAKE_COMMAND} -E make_directory ${folder}
    COMMAND Gnomon::Compiler ${sources} -o ${arg_OUTPUT} -MF ${depfile} ${flags} ${arg_DEFINITIONS}
    DEPENDS ${sources} Gnomon::Compiler
    DEPFILE ${depfile}
    COMMENT "Compiling Metal library ${name}" VERBATIM)
  add_custom_target(${target} ALL DEPENDS ${arg_OUTPUT})
endfunction()
