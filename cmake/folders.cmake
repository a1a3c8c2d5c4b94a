# driftgate_folder(NAME [IN LIBRARY] [USES FOLDER...])
#
# Declares the folder NAME. It may include only the folders that it USES. Its files are
# compiled into LIBRARY, by default one of its own name. A library is one translation unit, and each costs about eight
# seconds before its first line of ours, so neighbouring folders share one.
function(driftgate_folder name)
  cmake_parse_arguments(ARG "" "IN" "USES" ${ARGN})
  if(NOT ARG_IN)
    string(REPLACE "/" "_" ARG_IN ${name})
  endif()
  if(NOT TARGET ${ARG_IN})
    add_library(${ARG_IN} STATIC)
    target_include_directories(${ARG_IN} PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
  endif()
  file(GLOB sources CONFIGURE_DEPENDS ${name}/*.cpp)
  target_sources(${ARG_IN} PRIVATE ${sources})
  set_property(GLOBAL PROPERTY library_of_${name} ${ARG_IN})
  foreach(used IN LISTS ARG_USES)
    get_property(library GLOBAL PROPERTY library_of_${used})
    if(NOT library STREQUAL ARG_IN)
      target_link_libraries(${ARG_IN} PUBLIC ${library})
    endif()
  endforeach()

  list(JOIN ARG_USES " " uses)
  file(APPEND ${PROJECT_BINARY_DIR}/folders.txt "${name} ${uses}\n")
endfunction()

# For scripts/includes.py: a line for each folder, with its name and then the folders that it uses.
file(WRITE ${PROJECT_BINARY_DIR}/folders.txt "")
