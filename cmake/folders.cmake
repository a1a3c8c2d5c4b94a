# driftgate_folder(NAME [USES FOLDER...] [LIBRARIES TARGET...] [PUBLIC_LIBRARIES TARGET...])
#
# Makes one library of the folder NAME; the target of checks/values is checks_values. The folder may include the folders
# that it USES, and those that they may include. LIBRARIES are its own business, and PUBLIC_LIBRARIES are handed on.
function(driftgate_folder name)
  cmake_parse_arguments(ARG "" "" "USES;LIBRARIES;PUBLIC_LIBRARIES" ${ARGN})
  string(REPLACE "/" "_" target ${name})
  string(REPLACE "/" "_" used_targets "${ARG_USES}")
  file(GLOB sources CONFIGURE_DEPENDS ${name}/*.cpp)
  add_library(${target} STATIC ${sources})
  target_include_directories(${target} PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
  target_link_libraries(${target} PUBLIC ${used_targets} ${ARG_PUBLIC_LIBRARIES} PRIVATE ${ARG_LIBRARIES})

  list(JOIN ARG_USES " " uses)
  file(APPEND ${PROJECT_BINARY_DIR}/folders.txt "${name} ${uses}\n")
endfunction()

# For scripts/includes.py: a line for each folder, with its name and then the folders that it uses.
file(WRITE ${PROJECT_BINARY_DIR}/folders.txt "")
